// Genz's six families of test integrands over the unit cube, with their closed forms' values.
// `Math` gives exp and cos, so that a benchmark's peer can bring its own.
#pragma once

#include <tally/core.hpp>
#include <tally/math.hpp>

namespace tally::test::genz {

struct tally_math {
  TALLY_DETAIL_INLINE static double exp(double x) { return math::exp(x); }
  TALLY_DETAIL_INLINE static double cos(double x) { return math::cos(x); }
};

template <class Math = tally_math>
struct oscillatory {
  static constexpr int dimensions = 8;
  static constexpr const char* name = "oscillatory";
  static constexpr double exact = 3.439557952183252e-05;

  template <class Point>
  TALLY_FUNCTION double operator()(const Point& x) const {
    double phase = x[0];
    for (int d = 1; d < dimensions; ++d) phase += (d + 1) * x[d];
    return Math::cos(phase);
  }
};

template <class Math = tally_math>
struct product_peak {
  static constexpr int dimensions = 6;
  static constexpr const char* name = "product_peak";
  static constexpr double exact = 12868879901109.877;

  template <class Point>
  TALLY_FUNCTION double operator()(const Point& x) const {
    double product = 1;
    for (int d = 0; d < dimensions; ++d) product *= 1.0 / 2500 + (x[d] - 0.5) * (x[d] - 0.5);
    return 1 / product;
  }
};

template <class Math = tally_math>
struct corner_peak {
  static constexpr int dimensions = 3;
  static constexpr const char* name = "corner_peak";
  static constexpr double exact = 0.010846560846560847;

  template <class Point>
  TALLY_FUNCTION double operator()(const Point& x) const {
    const double sum = 1 + x[0] + 2 * x[1] + 3 * x[2];
    return 1 / ((sum * sum) * (sum * sum));
  }
};

template <class Math = tally_math>
struct gaussian {
  static constexpr int dimensions = 5;
  static constexpr const char* name = "gaussian";
  static constexpr double exact = 1.791326036748786e-06;

  template <class Point>
  TALLY_FUNCTION double operator()(const Point& x) const {
    double square = (x[0] - 0.5) * (x[0] - 0.5);
    for (int d = 1; d < dimensions; ++d) square += (x[d] - 0.5) * (x[d] - 0.5);
    return Math::exp(-625 * square);
  }
};

template <class Math = tally_math>
struct continuous {
  static constexpr int dimensions = 8;
  static constexpr const char* name = "continuous";
  static constexpr double exact = 2.4252176256418853e-06;

  template <class Point>
  TALLY_FUNCTION double operator()(const Point& x) const {
    double distance = math::abs(x[0] - 0.5);
    for (int d = 1; d < dimensions; ++d) distance += math::abs(x[d] - 0.5);
    return Math::exp(-10 * distance);
  }
};

template <class Math = tally_math>
struct discontinuous {
  static constexpr int dimensions = 6;
  static constexpr const char* name = "discontinuous";
  static constexpr double exact = 154773678.85091206;

  template <class Point>
  TALLY_FUNCTION double operator()(const Point& x) const {
    double sum = 5 * x[0];
    for (int d = 1; d < dimensions; ++d) sum += (d + 5) * x[d];
    double value = Math::exp(sum);
    for (int d = 0; d < dimensions; ++d) value = x[d] < (d + 4) / 10.0 ? value : 0;
    return value;
  }
};

// Calls `use` with one of each.
template <class Math = tally_math, class Use>
void for_each_case(const Use& use) {
  use(oscillatory<Math>());
  use(product_peak<Math>());
  use(corner_peak<Math>());
  use(gaussian<Math>());
  use(continuous<Math>());
  use(discontinuous<Math>());
}

template <class Box>
Box unit() {
  Box cube{};
  for (int d = 0; d < cube.upper.size(); ++d) cube.upper[d] = 1;
  return cube;
}

}  // namespace tally::test::genz
