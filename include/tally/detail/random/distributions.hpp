// Bits, uniform and normal values from a stream's words. Their bits are fixed for good.
// Only <tally/random.hpp> includes it, at its end.
//
// The system's log and cos differ between machines, so the normal transform has its own. Every
// product that feeds a sum is an explicit fma, which leaves a compiler nothing to fuse.
#pragma once

#include <tally/detail/core/polynomial.hpp>

namespace tally::detail {

// -2 log u, for a normal number u in (0, 1).
TALLY_DETAIL_INLINE double minus_two_log(double u) {
  // u = 2^k m with m in [sqrt(1/2), sqrt(2)), and log m = 2 atanh s with s = (m - 1) / (m + 1).
  // As s^2 < 0.03, the series is within 2^-56 after these terms.
  constexpr std::uint64_t root_half = 0x3FE6A09E667F3BCDU;
  const std::uint64_t offset = bit_cast<std::uint64_t>(u) - root_half;
  const double k = static_cast<std::int32_t>(offset >> 32) >> 20;
  const auto m = bit_cast<double>((offset & ieee<double>::fraction_mask) + root_half);
  const double s = (m - 1) / (m + 1);
  const double series = polynomial(s * s, -4.0, -4.0 / 3, -4.0 / 5, -4.0 / 7, -4.0 / 9, -4.0 / 11,
                                   -4.0 / 13, -4.0 / 15, -4.0 / 17, -4.0 / 19, -4.0 / 21);
  constexpr double minus_two_log_two = -0x1.62e42fefa39efp+0;
  return fused(k, minus_two_log_two, s * series);
}

struct normal_pair {
  double first;
  double second;
};

// Box and Muller's transform: sqrt(-2 log u) times the cosine and the sine of 2 pi v.
TALLY_DETAIL_INLINE normal_pair box_muller(double u, double v) {
  // 2 pi v = quarters * pi/2 + x with |x| <= pi/4, where Taylor's series are within 2^-56.
  const auto quarters = static_cast<int>(fused(v, 4, 0.5));
  constexpr double half_pi = 0x1.921fb54442d18p+0;
  const double x = fused(v, 4, -quarters) * half_pi;
  const double sine =
      x * polynomial(x * x, 1.0, -1.0 / 6, 1.0 / 120, -1.0 / 5040, 1.0 / 362880, -1.0 / 39916800,
                     1.0 / 6227020800, -1.0 / 1307674368000, 1.0 / 355687428096000);
  const double cosine =
      polynomial(x * x, 1.0, -1.0 / 2, 1.0 / 24, -1.0 / 720, 1.0 / 40320, -1.0 / 3628800,
                 1.0 / 479001600, -1.0 / 87178291200, 1.0 / 20922789888000);
  const double length = square_root(minus_two_log(u));
  const double radius = (quarters & 2) != 0 ? -length : length;
  const bool odd = (quarters & 1) != 0;
  return {fused(radius, odd ? -sine : cosine, 0), fused(radius, odd ? cosine : sine, 0)};
}

}  // namespace tally::detail

namespace tally {

template <class Bits>
  requires(std::is_unsigned_v<Bits> && (sizeof(Bits) == 4 || sizeof(Bits) == 8))
TALLY_DETAIL_INLINE Bits rng::bits() {
  Bits result = words_.next();
  if constexpr (sizeof(Bits) == 8) result |= Bits{words_.next()} << 32;
  return result;
}

template <detail::real T>
TALLY_DETAIL_INLINE T rng::uniform() {
  using format = detail::ieee<T>;
  using word = typename format::bits;
  // The upper bits become the fraction of a number in [1, 2), since AVX2 cannot convert 64-bit
  // integers. Subtracting 1 less half a cell is exact.
  constexpr word one = word{format::bias} << format::fraction_bits;
  const word fraction = bits<word>() >> (8 * sizeof(T) - format::fraction_bits);
  return detail::bit_cast<T>(one | fraction) - detail::bit_cast<T>(one - 1);
}

TALLY_DETAIL_INLINE double rng::normal() {
  has_spare_normal_ = !has_spare_normal_;
  if (!has_spare_normal_) return spare_normal_;
  const double u = uniform();
  const double v = uniform();
  const detail::normal_pair pair = detail::box_muller(u, v);
  spare_normal_ = pair.second;
  return pair.first;
}

}  // namespace tally
