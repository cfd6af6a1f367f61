// Terms for many sums at once, their layouts, and their true sums.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <tally/core.hpp>
#include <vector>

namespace tally::test {

template <class T>
using groups = std::vector<std::vector<T>>;

// Groups whose number, lengths and terms all come from the seed. Most are short, some are empty,
// and a few are long. Among them are ties, ties that a far smaller term breaks, sums that cancel,
// partial sums that overflow, signed zeros, infinities and NaN.
template <class T>
groups<T> random_groups(std::uint64_t seed);

// One such group.
template <class T>
std::vector<T> random_group(std::uint64_t seed, std::size_t length);

// Groups of skewed lengths, whose finite terms together span `bits` bits.
template <class T>
groups<T> groups_within(std::uint64_t seed, int bits);

template <class T>
struct ragged_terms {
  std::vector<T> values;
  std::vector<std::int64_t> offsets{0};

  explicit ragged_terms(const groups<T>& all);
};

// Shuffled, with each group's number as its target.
template <class T>
struct scattered_terms {
  std::vector<T> values;
  std::vector<std::int32_t> targets;

  scattered_terms(const groups<T>& all, std::uint64_t seed);
};

// Old values for a scatter's output. Among them are -0, infinities, a NaN with a payload, and the
// negative of a group's first term.
template <class T>
std::vector<T> old_values(const groups<T>& all, std::uint64_t seed);

// Compares with MPFR's sum of each group.
template <class T>
testing::AssertionResult are_sums_of(const std::vector<T>& actual, const groups<T>& all);

// The same with an old value in each group, which an empty group leaves bit for bit.
template <class T>
testing::AssertionResult are_sums_of(const std::vector<T>& actual, const groups<T>& all,
                                     const std::vector<T>& old);

// Waits for a call, so that a GPU too throws its failure.
template <class Call>
auto to_the_end(any on, Call call) {
  return [=] {
    call();
    synchronize(on);
  };
}

}  // namespace tally::test
