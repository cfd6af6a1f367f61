// tally::values, a tuple that is trivially copyable and works in kernels.
#pragma once

#include <tally/detail/core/bits.hpp>
#include <utility>

namespace tally::detail {

template <std::size_t Index, class T>
struct numbered {
  T item;
};

template <class Indices, class... Ts>
struct numbered_items;

template <std::size_t... Index, class... Ts>
// NOLINTNEXTLINE(misc-multiple-inheritance): one base holds each item
struct numbered_items<std::index_sequence<Index...>, Ts...> : numbered<Index, Ts>... {};

// An aggregate, so that it also holds what cannot be copied, and what lives in shared memory.
template <class... Ts>
using items = numbered_items<std::index_sequence_for<Ts...>, Ts...>;

template <std::size_t Index, class T>
TALLY_DETAIL_INLINE T& item(numbered<Index, T>& from) {
  return from.item;
}

template <std::size_t Index, class T>
TALLY_DETAIL_INLINE const T& item(const numbered<Index, T>& from) {
  return from.item;
}

}  // namespace tally::detail

namespace tally {

/// One term for each reducer: `return tally::values(energy, time_step);`
template <class... Ts>
struct values : detail::items<Ts...> {
  values() = default;
  TALLY_DETAIL_INLINE values(Ts... terms) : detail::items<Ts...>{{terms}...} {}

  template <std::size_t Index>
  [[nodiscard]] TALLY_DETAIL_INLINE auto get() const {
    return detail::item<Index>(*this);
  }
};

}  // namespace tally

// NOLINTBEGIN(bugprone-std-namespace-modification): structured bindings ask for these
template <class... Ts>
struct std::tuple_size<tally::values<Ts...>> : std::integral_constant<std::size_t, sizeof...(Ts)> {
};

template <std::size_t Index, class... Ts>
struct std::tuple_element<Index, tally::values<Ts...>> {
  using type = decltype(std::declval<tally::values<Ts...>>().template get<Index>());
};
// NOLINTEND(bugprone-std-namespace-modification)
