// tally_accumulator, against MPFR and the table of known sums.
#include <tally.h>

#include <cfloat>
#include <cmath>

#include "c_interface/float_modes.hpp"
#include "support/groups.hpp"
#include "support/oracle.hpp"
#include "support/samples.hpp"

namespace tally::test {
namespace {

template <class T>
tally_accumulator sum_of(const std::vector<T>& terms, std::size_t parts = 1) {
  std::vector<tally_accumulator> each(parts);
  for (tally_accumulator& part : each) tally_accumulator_init(&part);
  for (std::size_t i = 0; i < terms.size(); ++i) tally_accumulator_add(&each[i % parts], terms[i]);
  for (std::size_t k = 1; k < parts; ++k) tally_accumulator_merge(each.data(), &each[k]);
  return each[0];
}

double value(const tally_accumulator& sum) { return tally_accumulator_value(&sum); }
float float_value(const tally_accumulator& sum) { return tally_accumulator_value_float(&sum); }

template <class T>
tally_accumulator sum_of(const known_sum<T>& known) {
  tally_accumulator sum;
  tally_accumulator_init(&sum);
  for (const auto& [term, repeats] : known.runs) {
    for (std::size_t k = 0; k < repeats; ++k) tally_accumulator_add(&sum, term);
  }
  return sum;
}

TEST(c_accumulator, gives_the_known_sums) {
  for (const auto& known : known_sums<double>()) {
    EXPECT_TRUE(same_bits(value(sum_of(known)), known.sum)) << known.name;
  }
  for (const auto& known : known_sums<float>()) {
    EXPECT_TRUE(same_bits(float_value(sum_of(known)), known.sum)) << known.name;
  }
}

TEST(c_accumulator, is_exact_however_the_terms_are_shared) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    const auto doubles = random_terms<double>(seed);
    const auto floats = random_terms<float>(seed);
    const std::size_t parts = 1 + (seed % 5);
    EXPECT_TRUE(same_bits(value(sum_of(doubles, parts)), true_sum(doubles))) << seed;
    EXPECT_TRUE(same_bits(float_value(sum_of(floats, parts)), true_sum(floats))) << seed;
  }
}

TEST(c_accumulator, follows_the_rules_for_special_values) {
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    const auto terms = random_group<double>(seed, seed % 4 == 0 ? 1020 + (seed % 9) : seed % 23);
    EXPECT_TRUE(same_bits(value(sum_of(terms, 1 + (seed % 3))), true_sum(terms))) << seed;
  }
}

TEST(c_accumulator, rounds_doubles_straight_to_float) {
  const auto as_float = [](const std::vector<double>& terms) { return float_value(sum_of(terms)); };
  // By way of a double this would be a tie, and go down.
  EXPECT_TRUE(same_bits(as_float({1, 0x1p-24, 0x1p-200}), 1 + 0x1p-23F));
  EXPECT_TRUE(same_bits(as_float({0x1p-150, 0x1p-1074}), 0x1p-149F));
  EXPECT_TRUE(same_bits(as_float({-0x1p-1074}), -0.0F));
  EXPECT_TRUE(same_bits(as_float({DBL_MAX, DBL_MAX}), INFINITY));
  EXPECT_TRUE(same_bits(as_float({DBL_MAX, 3, -DBL_MAX}), 3.0F));
}

TEST(c_accumulator, takes_arrays_and_goes_on_after_a_value) {
  std::vector<double> so_far;
  tally_accumulator sum;
  tally_accumulator_init(&sum);
  tally_accumulator_add_array(&sum, nullptr, 0);
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    const auto terms = random_terms<double>(seed);
    tally_accumulator_add(&sum, 0.1);
    tally_accumulator_add_array(&sum, terms.data(), std::ssize(terms));
    so_far.push_back(0.1);
    so_far.insert(so_far.end(), terms.begin(), terms.end());
    EXPECT_TRUE(same_bits(value(sum), true_sum(so_far))) << seed;
  }
}

TEST(c_accumulator, merges_with_itself) {
  tally_accumulator sum = sum_of(std::vector<double>(1500, 1));
  tally_accumulator_merge(&sum, &sum);
  EXPECT_EQ(value(sum), 3000);
}

TEST(c_accumulator, may_be_copied_to_any_address) {
  std::vector<double> terms(3000);
  for (int k = 0; double& term : terms) term = std::ldexp(0.1, (++k * 37 % 1800) - 900);
  const tally_accumulator original = sum_of(terms);
  std::vector<std::uint64_t> memory((sizeof original / 8) + 8);
  for (std::size_t offset = 0; offset < 8; ++offset) {
    auto* const copy = new (&memory[offset]) tally_accumulator(original);
    EXPECT_TRUE(same_bits(value(*copy), true_sum(terms)));
    for (std::size_t i = 1; i < terms.size(); ++i) tally_accumulator_add(copy, -terms[i]);
    EXPECT_TRUE(same_bits(value(*copy), terms[0]));
  }
}

TEST(c_accumulator, ignores_the_float_mode) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    const auto terms = random_terms<double>(seed);
    double total = 0;
    in_odd_float_mode(seed, [&] { total = value(sum_of(terms, 2)); });
    EXPECT_TRUE(same_bits(total, true_sum(terms))) << seed;
  }
}

}  // namespace
}  // namespace tally::test
