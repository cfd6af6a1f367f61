#include <cmath>
#include <limits>

#include "support/back_ends.hpp"
#include "support/oracle.hpp"
#include "support/samples.hpp"

namespace tally::test {
namespace {

struct modular_product {
  std::uint64_t modulus;
  [[nodiscard]] TALLY_FUNCTION static std::uint64_t identity() { return 1; }
  [[nodiscard]] TALLY_FUNCTION std::uint64_t join(std::uint64_t a, std::uint64_t b) const {
    return a * b % modulus;
  }
};

// A value of an odd size, and with no default constructor.
struct census {
  std::uint16_t of_digit[11] = {};
  TALLY_FUNCTION explicit census(int digit) { of_digit[digit] = digit < 10 ? 1 : 0; }
};

struct merge_census {
  [[nodiscard]] TALLY_FUNCTION static census identity() { return census(10); }
  [[nodiscard]] TALLY_FUNCTION static census join(census a, const census& b) {
    for (int k = 0; k < 10; ++k)
      a.of_digit[k] = static_cast<std::uint16_t>(a.of_digit[k] + b.of_digit[k]);
    return a;
  }
};

template <class T, class... Reducers>
auto reduce_by_lambda(any on, const buffer<T>& terms, Reducers... reducers) {
  return reduce(on, terms.size(), detail::element_at<T>{terms.data()}, reducers...);
}

TALLY_TEST_SUITE(reducers);

template <class T>
void expect_extremes(any on, const std::vector<T>& terms, located<T> least, located<T> greatest) {
  const buffer<T> x(on, terms);
  for (const auto& [low, high, low_at, high_at] :
       {reduce(on, x, minimum{}, maximum{}, argmin{}, argmax{}),
        reduce_by_lambda(on, x, minimum{}, maximum{}, argmin{}, argmax{})}) {
    EXPECT_TRUE(same_bits(low, least.value));
    EXPECT_TRUE(same_bits(high, greatest.value));
    EXPECT_TRUE(same_bits(low_at.value, least.value));
    EXPECT_TRUE(same_bits(high_at.value, greatest.value));
    EXPECT_EQ(low_at.index, least.index);
    EXPECT_EQ(high_at.index, greatest.index);
  }
}

template <class T>
void check_extremes(any on) {
  const T infinity = std::numeric_limits<T>::infinity();
  const T nan = std::numeric_limits<T>::quiet_NaN();
  const T tiny = std::numeric_limits<T>::denorm_min();
  expect_extremes<T>(on, {}, {infinity, -1}, {-infinity, -1});
  expect_extremes<T>(on, {0.0, -0.0, 0.0, -0.0}, {-0.0, 1}, {0.0, 0});
  expect_extremes<T>(on, {0, tiny, -tiny}, {-tiny, 2}, {tiny, 1});
  expect_extremes<T>(on, {infinity, infinity}, {infinity, 0}, {infinity, 0});
  expect_extremes<T>(on, {-infinity, -nan, infinity, nan}, {nan, 1}, {nan, 1});

  std::vector<T> ties(300'000, -2);
  for (std::size_t i = 77'777; i < ties.size(); i += 1001) ties[i] = -3;
  for (std::size_t i = 123'456; i < ties.size(); i += 1001) ties[i] = 5;
  expect_extremes<T>(on, ties, {-3, 77'777}, {5, 123'456});
}

TALLY_TEST(reducers, find_extremes) {
  check_extremes<float>(on);
  check_extremes<double>(on);
}

TALLY_TEST(reducers, locate_by_the_whole_index) {
  constexpr index_t edge = index_t{1} << 40;
  const auto distance = TALLY_LAMBDA((index_t i) { return (i - edge - 5) * (i - edge - 5); });
  const auto [low, high] = reduce(on, {edge - 1000, edge + 1000}, distance, argmin{}, argmax{});
  EXPECT_EQ(low.index, edge + 5);
  EXPECT_EQ(high.index, edge - 1000);
  EXPECT_EQ(high.value, 1005 * 1005);
}

template <class T>
void expect_statistics(any on, const std::vector<T>& terms, const statistics<T>& expected) {
  const buffer<T> x(on, terms);
  for (const statistics<T>& got : {reduce(on, x, moments{}), reduce_by_lambda(on, x, moments{})}) {
    EXPECT_EQ(got.count, expected.count);
    EXPECT_TRUE(same_bits(got.mean, expected.mean));
    EXPECT_TRUE(same_bits(got.variance, expected.variance));
    EXPECT_TRUE(same_bits(got.standard_error, expected.standard_error));
  }
}

template <class T>
void check_moments(any on) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    SCOPED_TRACE(seed);
    const std::vector<T> terms = random_terms<T>(seed);
    if (terms.size() >= 2) expect_statistics(on, terms, true_statistics(terms));
  }
  const T far = 1 / std::numeric_limits<T>::epsilon();
  const T infinity = std::numeric_limits<T>::infinity();
  const T nan = std::numeric_limits<T>::quiet_NaN();
  expect_statistics<T>(on, {far + 1, far + 3}, {2, far + 2, 2, 1});
  expect_statistics<T>(on, {}, {0, nan, nan, nan});
  expect_statistics<T>(on, {7}, {1, 7, nan, nan});
  expect_statistics<T>(on, {1, -infinity}, {2, -infinity, nan, nan});
}

TALLY_TEST(reducers, give_moments_rounded_once) {
  check_moments<float>(on);
  check_moments<double>(on);
}

TALLY_TEST(reducers, give_moments_of_integers_that_no_double_holds) {
  const auto got = reduce(on, buffer<std::int64_t>(on, {INT64_MAX, INT64_MAX - 2}), moments{});
  EXPECT_EQ(got.mean, 0x1p63);
  EXPECT_EQ(got.variance, 2);
}

TALLY_TEST(reducers, each_take_their_own_term) {
  const auto terms = TALLY_LAMBDA((index_t i) {
    const auto x = static_cast<double>(i);
    return values(x / 4, static_cast<float>(7 - i), product(x, x), i % 2 == 0, x);
  });
  const auto [quarters, least, squares, evens, spread] =
      reduce(on, 100'001, terms, plus{}, minimum{}, plus{}, plus{}, moments{});
  EXPECT_EQ(quarters, 100'000.0 * 100'001 / 8);
  EXPECT_EQ(least, 7.0F - 100'000);
  EXPECT_EQ(squares, 100'000.0 * 100'001 * 200'001 / 6);
  EXPECT_EQ(evens, 50'001);
  EXPECT_EQ(spread.mean, 50'000);
  EXPECT_EQ(spread.variance, 100'001.0 * 100'002 / 12);
}

TALLY_TEST(reducers, run_fourteen_sums_at_once) {
  const std::vector<double> terms = random_terms<double>(11);
  const moments m;
  const auto all = reduce_by_lambda(on, buffer(on, terms), m, m, m, m, m, m, plus{}, plus{});
  EXPECT_TRUE(same_bits(std::get<5>(all).variance, true_statistics(terms).variance));
  EXPECT_TRUE(same_bits(std::get<7>(all), true_sum(terms)));
}

TALLY_TEST(reducers, of_a_user_may_carry_state) {
  // Wilson's theorem: (p - 1)! = -1 modulo a prime p.
  constexpr std::uint64_t prime = 2'000'003;
  const auto itself = TALLY_LAMBDA((index_t i) { return static_cast<std::uint64_t>(i); });
  EXPECT_EQ(reduce(on, {1, prime}, itself, modular_product{prime}), prime - 1);
  EXPECT_EQ(reduce(on, 0, itself, modular_product{prime}), 1U);
  EXPECT_EQ(reduce(on, buffer<unsigned>(on, {3, 4, 5}), modular_product{7}), 4U);
}

TALLY_TEST(reducers, of_a_user_may_have_large_values) {
  const auto last_digit = TALLY_LAMBDA((index_t i) { return census(static_cast<int>(i % 10)); });
  const census total = reduce(on, 500'003, last_digit, merge_census{});
  for (int k = 0; k < 10; ++k) EXPECT_EQ(total.of_digit[k], k < 3 ? 50'001 : 50'000);
}

}  // namespace
}  // namespace tally::test
