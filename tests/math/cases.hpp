// Arguments for each function, and the results of plain scalar calls.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

namespace tally::test {

// A function of one argument ignores y.
struct arguments {
  std::vector<double> x;
  std::vector<double> y;

  void add(double first, double second = 0) {
    x.push_back(first);
    y.push_back(second);
  }
};

// Every pair of the values that C's Annex F singles out, with NaNs of either sign and any payload.
arguments special_arguments();

// Those, the whole range, and this function's hard cases. They are the same on every machine.
arguments arguments_for(const std::string& function);

std::vector<double> scalar_results(const std::string& function, const arguments& a);

// Compares them with scalar_results, NaNs included.
testing::AssertionResult has_scalar_bits(const std::vector<double>& results,
                                         const std::string& function, const arguments& a);

}  // namespace tally::test
