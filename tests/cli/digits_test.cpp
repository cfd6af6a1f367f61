#include "integrate/digits.hpp"

#include <gmock/gmock.h>

#include <limits>

namespace tally::cli {
namespace {

TEST(digits, end_at_the_second_of_the_error) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const struct {
    double value;
    double error;
    const char* text;
  } cases[] = {
      {1.23456789, 0.000123, "1.23457 +/- 0.00012"},
      {-1.23456789, 1.23e-7, "-1.23456789 +/- 1.2e-07"},
      {2, 0.05, "2.000 +/- 0.050"},
      {1234.56, 12.3, "1235 +/- 12"},
      {123456.7, 1234, "1.235e+05 +/- 1.2e+03"},
      {1.23456789e60, 4.56e55, "1.234568e+60 +/- 4.6e+55"},
      {1.23456789e-30, 4.56e-34, "1.23457e-30 +/- 4.6e-34"},
      // The error, and then the value, rounds up to the next power of ten.
      {1.23456, 0.00999, "1.235 +/- 0.010"},
      {9.99996e20, 1.2e18, "1.0000e+21 +/- 1.2e+18"},
      {9.7e20, 1.2e21, "1.0e+21 +/- 1.2e+21"},
      // The value is lost in its error.
      {-0.00004, 0.012, "0.000 +/- 0.012"},
      {0.00007, 0.0012, "0.0001 +/- 0.0012"},
      {3e-25, 1.2e-17, "0 +/- 1.2e-17"},
      {-7e-19, 1.2e-17, "-1e-18 +/- 1.2e-17"},
      {0, 250, "0 +/- 2.5e+02"},
      // A double has no more digits to give.
      {0.1, 1e-40, "0.10000000000000001 +/- 1.0e-40"},
      {1e60, 1, "9.9999999999999995e+59 +/- 1.0"},
      {5e-324, 5e-324, "4.9e-324 +/- 4.9e-324"},
      {1.7e308, 1.7e308, "1.7e+308 +/- 1.7e+308"},
      {0.1, 0, "0.1 +/- 0"},
      {0, 0, "0 +/- 0"},
      {1.23456, infinity, "1.23 +/- inf"},
      {-infinity, 1, "-inf +/- 1.0"},
  };
  for (const auto& [value, error, text] : cases) EXPECT_EQ(with_error(value, error), text);
}

}  // namespace
}  // namespace tally::cli
