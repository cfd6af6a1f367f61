// True answers from MPFR, and comparison of bits.
#pragma once

#include <gtest/gtest.h>

#include <tally/reduce.hpp>
#include <vector>

namespace tally::test {

template <class T>
T true_sum(const std::vector<T>& x);

template <class T>
T true_dot(const std::vector<T>& x, const std::vector<T>& y);

// For two or more finite terms.
template <class T>
statistics<T> true_statistics(const std::vector<T>& x);

// An expected NaN stands for the positive quiet NaN with no payload.
testing::AssertionResult same_bits(float actual, float expected);
testing::AssertionResult same_bits(double actual, double expected);

}  // namespace tally::test
