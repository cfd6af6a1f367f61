// What the tests of formulas share.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <limits>
#include <string>
#include <vector>

#include "formula/formula.hpp"

namespace tally::test {

inline constexpr double inf = std::numeric_limits<double>::infinity();
inline constexpr double nan = std::numeric_limits<double>::quiet_NaN();

template <int Rows>
struct alignas(64) rows {
  double at[Rows][cli::formula_block]{};

  double* data() { return &at[0][0]; }
};

inline cli::formula of_xyz(const std::string& text) {
  return {text, {{"x", 0, 1}, {"y", 0, 1}, {"z", 0, 1}}};
}

inline double value(const std::string& text, double x = 0, double y = 0, double z = 0) {
  rows<3> in;
  rows<1> out;
  in.at[0][0] = x;
  in.at[1][0] = y;
  in.at[2][0] = z;
  of_xyz(text).evaluate(in.data(), 1, out.data());
  return out.at[0][0];
}

inline std::string repeated(const std::string& text, std::size_t times) {
  std::string all;
  for (std::size_t i = 0; i < times; ++i) all += text;
  return all;
}

// The message and the excerpt, as the command prints them.
template <class F>
std::string refusal(F attempt) {
  try {
    attempt();
  } catch (const cli::formula_error& error) {
    return error.what() + ('\n' + error.excerpt());
  }
  return "accepted";
}

struct mistake {
  std::string text;
  std::size_t column;
  std::string message;

  [[nodiscard]] std::string report(const std::string& what) const {
    return what + ": " + message + '\n' + text + '\n' + std::string(column, ' ') + '^';
  }
};

}  // namespace tally::test
