// Minima and maxima as the least of unsigned keys. Integer comparisons order -0, subnormals and
// NaN the same way under every compiler flag, and vectorize.
#pragma once

#include <limits>
#include <tally/detail/core/bits.hpp>

namespace tally::detail {

template <number T>
class order {
 public:
  using key = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;

  TALLY_DETAIL_INLINE explicit order(bool descending) : flip_(descending ? ~key{0} : 0) {}

  // NaN is zero, which no number is.
  [[nodiscard]] TALLY_DETAIL_INLINE key key_of(T x) const {
    if constexpr (real<T>) {
      const auto bits = bit_cast<key>(x);
      const key ascending = bits ^ ((bits & top_bit) != 0 ? ~key{0} : top_bit);
      return (bits & ~top_bit) > ieee<T>::infinity ? 0 : ascending ^ flip_;
    } else {
      return (static_cast<key>(static_cast<wide>(x)) ^ integer_offset) ^ flip_;
    }
  }

  // Keys past the last value's, as from no terms, give that last value.
  [[nodiscard]] T value_of(key k) const {
    const key ascending = lesser(k, key_of(last())) ^ flip_;
    if constexpr (real<T>) {
      if (k == 0) return bit_cast<T>(+ieee<T>::quiet_nan);
      return bit_cast<T>(ascending ^ ((ascending & top_bit) != 0 ? top_bit : ~key{0}));
    } else {
      return static_cast<T>(ascending ^ integer_offset);
    }
  }

  // The value that every other one precedes: the identity.
  [[nodiscard]] T last() const {
    if constexpr (real<T>) {
      return bit_cast<T>(ieee<T>::infinity | (flip_ & top_bit));
    } else {
      return flip_ != 0 ? std::numeric_limits<T>::min() : std::numeric_limits<T>::max();
    }
  }

 private:
  using wide = std::conditional_t<std::is_signed_v<T>, std::make_signed_t<key>, key>;
  static constexpr key top_bit = key{1} << (8 * sizeof(key) - 1);
  static constexpr key integer_offset = std::is_signed_v<T> ? top_bit : 0;

  key flip_;
};

template <class Key>
struct least_key {
  [[nodiscard]] TALLY_DETAIL_INLINE Key identity() const { return ~Key{0}; }
  [[nodiscard]] TALLY_DETAIL_INLINE Key join(Key a, Key b) const { return lesser(a, b); }
};

template <class Key>
struct indexed_key {
  Key key;
  index_t index;
};

// No range holds this index, since ranges stop short of their last.
inline constexpr index_t no_index = INT64_MAX;

template <class Key>
struct first_least_key {
  using value = indexed_key<Key>;

  [[nodiscard]] TALLY_DETAIL_INLINE value identity() const { return {~Key{0}, no_index}; }
  [[nodiscard]] TALLY_DETAIL_INLINE value join(value a, value b) const {
    return b.key < a.key || (b.key == a.key && b.index < a.index) ? b : a;
  }
};

}  // namespace tally::detail
