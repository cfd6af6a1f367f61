// Reductions of arrays. They are compiled into the library for both back ends, so they run on a
// GPU from any compiler, and at full speed from a debug build.
#pragma once

#include <tally/detail/reduce/recipes.hpp>

namespace tally::detail {

template <class T>
struct TALLY_API array_reductions {
  using total = long_sum<sum_t<T>>;

  static total sum(any on, const char* name, span<const T> x);
  static void sum_into(any on, sum_t<T>* result, span<const T> x);
  static total dot(any on, span<const T> x, span<const T> y);
  static items<total, total> moments(any on, span<const T> x);  // the sums of x and of x * x
  static located<T> extreme(any on, span<const T> x, bool descending);
};

// The library has one type of each size and sign, which serves for `char`, `long long` and the
// like.
template <number T>
auto choose_compiled_type() {
  if constexpr (real<T>) {
    return T{};
  } else {
    constexpr std::size_t rank = sizeof(T) == 8 ? 3 : sizeof(T) / 2;
    using type =
        std::tuple_element_t<rank,
                             std::tuple<std::int8_t, std::int16_t, std::int32_t, std::int64_t>>;
    return std::conditional_t<std::is_signed_v<sum_t<T>>, type, std::make_unsigned_t<type>>{};
  }
}

template <array Array>
using compiled_t = decltype(choose_compiled_type<element_t<Array>>());

template <array Array>
using reductions_of = array_reductions<compiled_t<Array>>;

template <array Array>
span<const compiled_t<Array>> compiled_span(const Array& x) {
  const auto elements = span_of(x);
  return {reinterpret_cast<const compiled_t<Array>*>(elements.data()), elements.size()};
}

// Throws unless `on` can read the array.
template <class T>
void require_array(any on, span<const T> x, const char* call) {
  if (x.size() > 0) require_reachable(on, x.data(), call);
}

template <class T>
struct element_at {
  const T* data;
  TALLY_DETAIL_INLINE T operator()(index_t i) const { return data[i]; }
};

}  // namespace tally::detail
