// Which types may meet in a product or a sum. A conversion that could round is the user's to write.
#pragma once

#include <limits>
#include <tally/detail/core/bits.hpp>
#include <utility>

namespace tally::detail {

template <class Wide, class T>
inline constexpr bool holds_every =
    std::cmp_greater_equal(std::numeric_limits<Wide>::digits, std::numeric_limits<T>::digits) &&
    (std::is_signed_v<Wide> || !std::is_signed_v<T>) && (real<Wide> || !real<T>);

template <number A, number B>
struct common_factor {
  using usual = std::common_type_t<A, B>;
  using widest = std::conditional_t<real<usual>, double, std::int64_t>;
  using type = std::conditional_t<holds_every<usual, A> && holds_every<usual, B>, usual, widest>;
  static_assert(holds_every<type, A> && holds_every<type, B>,
                "no type holds both factors of this tally::product: take the 64-bit integer, and "
                "convert it yourself, as in double(i)");
};

template <class Sum, class Term>
TALLY_DETAIL_INLINE void require_room() {
  static_assert(integer<Term> || holds_every<Sum, Term>,
                "this tally::accumulator cannot hold such a term exactly: convert it yourself, or "
                "use an accumulator<double>");
}

}  // namespace tally::detail
