// What an integrand takes.
#pragma once

#include <tally/detail/core/bits.hpp>

namespace tally {

namespace detail {
inline constexpr int most_dimensions = 64;
inline constexpr int most_values = 16;
}  // namespace detail

template <int Dimensions>
struct point {
  static_assert(Dimensions >= 1 && Dimensions <= detail::most_dimensions,
                "tally integrates in 1 to 64 dimensions");

  double coordinates[std::size_t{Dimensions}];

  TALLY_DETAIL_INLINE constexpr double& operator[](index_t axis) { return coordinates[axis]; }
  TALLY_DETAIL_INLINE constexpr const double& operator[](index_t axis) const {
    return coordinates[axis];
  }
  [[nodiscard]] TALLY_DETAIL_INLINE static constexpr int size() { return Dimensions; }
  [[nodiscard]] TALLY_DETAIL_INLINE constexpr const double* data() const { return coordinates; }
  [[nodiscard]] TALLY_DETAIL_INLINE constexpr const double* begin() const { return coordinates; }
  [[nodiscard]] TALLY_DETAIL_INLINE constexpr const double* end() const {
    return coordinates + Dimensions;
  }
};

}  // namespace tally
