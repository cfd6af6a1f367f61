// tally_bins, against MPFR.
#include <tally.h>

#include <cfloat>
#include <cmath>
#include <memory>
#include <thread>

#include "c_interface/float_modes.hpp"
#include "support/groups.hpp"
#include "support/oracle.hpp"

namespace tally::test {
namespace {

using owned_bins = std::unique_ptr<tally_bins, decltype(&tally_bins_destroy)>;

owned_bins bins_of(std::size_t count) {
  return {tally_bins_create(static_cast<std::int64_t>(count)), tally_bins_destroy};
}

template <class T>
owned_bins filled(const groups<T>& all, std::uint64_t seed, std::size_t threads) {
  const scattered_terms terms(all, seed);
  owned_bins bins = bins_of(all.size());
  std::vector<std::jthread> team;
  team.reserve(threads);
  for (std::size_t first = 0; first < threads; ++first) {
    team.emplace_back([&, first, shared = bins.get()] {
      tally_bins_writer* const writer = tally_bins_open(shared);
      for (std::size_t i = first; i < terms.values.size(); i += threads) {
        tally_bins_add(writer, terms.targets[i], terms.values[i]);
      }
    });
  }
  return bins;
}

template <class T>
std::vector<T> added_to(const owned_bins& bins, std::vector<T> out) {
  if constexpr (std::is_same_v<T, float>) {
    tally_bins_add_to_float(bins.get(), out.data());
  } else {
    tally_bins_add_to(bins.get(), out.data());
  }
  return out;
}

template <class T>
std::vector<T> rounded(const owned_bins& bins) {
  std::vector<T> out(static_cast<std::size_t>(tally_bins_count(bins.get())), 7);
  if constexpr (std::is_same_v<T, float>) {
    tally_bins_round_to_float(bins.get(), out.data());
  } else {
    tally_bins_round_to(bins.get(), out.data());
  }
  return out;
}

template <class T>
void check(const groups<T>& all, std::uint64_t seed) {
  const std::vector<T> old = old_values(all, seed);
  for (const std::size_t threads : {std::size_t{1}, 2 + (seed % 6)}) {
    const owned_bins bins = filled(all, seed, threads);
    EXPECT_TRUE(are_sums_of(added_to(bins, old), all, old)) << seed << " on " << threads;
    EXPECT_TRUE(are_sums_of(rounded<T>(bins), all)) << seed << " on " << threads;
  }
}

TEST(c_bins, are_exact_on_any_number_of_threads) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    check(random_groups<double>(seed), seed);
    check(random_groups<float>(seed), seed);
  }
}

TEST(c_bins, are_exact_on_both_sides_of_what_two_doubles_hold) {
  for (const int bits : {60, 100, 108, 130, 400}) check(groups_within<double>(1, bits), 1);
}

TEST(c_bins, are_exact_when_many_and_mostly_untouched) {
  groups<double> all(20'001);
  for (std::size_t bin = 0; bin < all.size(); bin += bin < 6000 ? 1 : 1400) {
    all[bin] = random_group<double>(bin, bin % 5);
  }
  check(all, 1);
}

TEST(c_bins, round_doubles_straight_to_float) {
  const groups<double> all{{0x1p-24, 0x1p-60},     {0x1p-24, 0x1p-200, 0x1p-400},
                           {DBL_MAX, 0x1p970},     {-DBL_MAX, -0x1p970},
                           {DBL_MAX, 2, -DBL_MAX}, {-1, 0x1p-150, 0x1p-1074}};
  const std::vector<float> expected{1 + 0x1p-23F, 1 + 0x1p-23F, INFINITY, -INFINITY, 3, 0x1p-149F};
  for (const std::size_t threads : {1U, 2U}) {
    EXPECT_EQ(added_to(filled(all, 0, threads), std::vector<float>(all.size(), 1)), expected);
  }
}

TEST(c_bins, ignore_the_float_mode) {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    const groups<double> all = random_groups<double>(seed);
    const std::vector<double> old = old_values(all, seed);
    std::vector<double> out;
    // Threads start in the mode of their maker.
    in_odd_float_mode(seed, [&] { out = added_to(filled(all, seed, 3), old); });
    EXPECT_TRUE(are_sums_of(out, all, old)) << seed;
  }
}

TEST(c_bins, go_on_after_reading_and_clearing) {
  const owned_bins bins = bins_of(2);
  tally_bins_writer* const writer = tally_bins_open(bins.get());
  for (const double term : {1e300, 1.0, 1e-300, 1e150}) tally_bins_add(writer, 0, term);
  EXPECT_EQ(rounded<double>(bins), (std::vector{1e300, 0.0}));
  for (const double term : {-1e300, -1.0, -1e150}) tally_bins_add(writer, 0, term);
  EXPECT_EQ(rounded<double>(bins), (std::vector{1e-300, 0.0}));
  tally_bins_add(writer, 1, 5);
  tally_bins_clear(bins.get());
  tally_bins_add(writer, 0, 2);
  EXPECT_EQ(rounded<double>(bins), (std::vector{2.0, 0.0}));
}

TEST(c_bins, reuse_a_closed_writer_and_keep_its_terms) {
  const owned_bins bins = bins_of(1);
  tally_bins_writer* const first = tally_bins_open(bins.get());
  tally_bins_add(first, 0, 1);
  tally_bins_close(first);
  EXPECT_EQ(tally_bins_open(bins.get()), first);
  EXPECT_NE(tally_bins_open(bins.get()), first);
  tally_bins_add(first, 0, 2);
  EXPECT_EQ(rounded<double>(bins), std::vector{3.0});
}

TEST(c_bins, may_be_none_or_have_no_writer) {
  const owned_bins none = bins_of(0);
  tally_bins_open(none.get());
  tally_bins_add_to(none.get(), nullptr);
  EXPECT_EQ(rounded<double>(bins_of(3)), std::vector<double>(3));
  tally_bins_destroy(nullptr);
}

}  // namespace
}  // namespace tally::test
