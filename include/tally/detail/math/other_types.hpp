// The overloads for float and integer arguments. Only <tally/math.hpp> includes it, at its end.
#pragma once

#include <tally/detail/math/steps.hpp>

namespace tally::detail::elementary {

template <class... Arguments>
inline constexpr bool all_float = (std::is_same_v<Arguments, float> && ...);

template <class... Arguments>
TALLY_DETAIL_INLINE auto result_for(double result) {
  if constexpr (all_float<Arguments...>) {
    return canonical(static_cast<float>(result));
  } else {
    return result;
  }
}

}  // namespace tally::detail::elementary

namespace tally::math {

#define TALLY_DETAIL_OF_ONE(name)                                           \
  template <detail::number X>                                               \
  TALLY_DETAIL_INLINE auto name(X x) {                                      \
    return detail::elementary::result_for<X>(name(static_cast<double>(x))); \
  }

#define TALLY_DETAIL_OF_TWO(name)                              \
  template <detail::number A, detail::number B>                \
  TALLY_DETAIL_INLINE auto name(A a, B b) {                    \
    return detail::elementary::result_for<A, B>(               \
        name(static_cast<double>(a), static_cast<double>(b))); \
  }

TALLY_DETAIL_OF_ONE(exp)
TALLY_DETAIL_OF_ONE(expm1)
TALLY_DETAIL_OF_ONE(log)
TALLY_DETAIL_OF_ONE(log1p)
TALLY_DETAIL_OF_TWO(pow)
TALLY_DETAIL_OF_ONE(sin)
TALLY_DETAIL_OF_ONE(cos)
TALLY_DETAIL_OF_ONE(tan)
TALLY_DETAIL_OF_ONE(asin)
TALLY_DETAIL_OF_ONE(acos)
TALLY_DETAIL_OF_ONE(atan)
TALLY_DETAIL_OF_TWO(atan2)
TALLY_DETAIL_OF_ONE(sinh)
TALLY_DETAIL_OF_ONE(cosh)
TALLY_DETAIL_OF_ONE(tanh)
TALLY_DETAIL_OF_ONE(erf)
TALLY_DETAIL_OF_ONE(erfc)
TALLY_DETAIL_OF_ONE(sqrt)

#undef TALLY_DETAIL_OF_ONE
#undef TALLY_DETAIL_OF_TWO

template <detail::number X>
TALLY_DETAIL_INLINE X abs(X x) {
  if constexpr (detail::real<X>) {
    return detail::elementary::result_for<X>(abs(static_cast<double>(x)));
  } else if constexpr (static_cast<X>(-1) > X{0}) {
    return x;
  } else {
    return x < 0 ? static_cast<X>(0 - static_cast<std::uint64_t>(x)) : x;
  }
}

template <detail::number A, detail::number B, detail::number C>
TALLY_DETAIL_INLINE auto fma(A a, B b, C c) {
  if constexpr (detail::elementary::all_float<A, B, C>) {
    // By way of a double it would round twice.
    return detail::elementary::canonical(detail::elementary::fused_floats(a, b, c));
  } else {
    return fma(static_cast<double>(a), static_cast<double>(b), static_cast<double>(c));
  }
}

}  // namespace tally::math
