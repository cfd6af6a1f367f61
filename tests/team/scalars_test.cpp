// Reductions to one value across the world.
#include <limits>

#include "support/oracle.hpp"
#include "support/samples.hpp"
#include "team/parts.hpp"

namespace tally::test {
namespace {

// This PE's terms, under the indices that they have in the whole.
template <class T>
struct own_term {
  const T* terms;
  index_t first;
  TALLY_FUNCTION T operator()(index_t i) const { return terms[i - first]; }
};

struct product_modulo {
  std::int64_t modulus;
  [[nodiscard]] TALLY_FUNCTION static std::int64_t identity() { return 1; }
  [[nodiscard]] TALLY_FUNCTION std::int64_t join(std::int64_t a, std::int64_t b) const {
    return a * b % modulus;
  }
};

using testing::Each;

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

TALLY_TEST_SUITE(scalars_across);

// Every call that gives a sum, from an array and from a function.
template <class T>
std::vector<T> sums_of(any on, const std::vector<T>& terms, range part) {
  const auto all = across(world(), on);
  const buffer<T> x = part_on(on, terms, part);
  const own_term<T> term{x.data(), part.first};
  buffer<T> stored(on, 2);
  sum_into(all, stored.data(), x);
  sum_into(all, stored.data() + 1, part, term);
  std::vector<T> sums = stored.to_host();
  sums.push_back(sum(all, x));
  sums.push_back(sum(all, part, term));
  sums.push_back(accumulate(all, x).value());
  sums.push_back(accumulate(all, part, term).value());
  sums.push_back(reduce(all, x, plus{}));
  return sums;
}

template <class T>
void expect_sum(any on, const std::vector<T>& terms, range part, T expected) {
  for (const T got : sums_of(on, terms, part)) EXPECT_TRUE(same_bits(got, expected));
}

template <class T>
void check_sums(any on) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    const std::vector<T> terms = random_terms<T>(seed);
    expect_sum(on, terms, part_of(terms.size(), seed), true_sum(terms));
    const auto [x, y] = random_factors<T>(seed);
    const range part = part_of(x.size(), seed);
    const T got = dot(across(world(), on), part_on(on, x, part), part_on(on, y, part));
    EXPECT_TRUE(same_bits(got, true_dot(x, y)));
  }
}

TALLY_TEST(scalars_across, sums_and_dots_match_mpfr) {
  check_sums<double>(on);
  check_sums<float>(on);
}

TALLY_TEST(scalars_across, special_values_meet_from_different_pes) {
  constexpr double most = std::numeric_limits<double>::max();
  const std::vector<std::pair<std::vector<double>, double>> cases{
      {{}, 0.0},
      {{-0.0}, -0.0},
      {{-0.0, -0.0, -0.0}, -0.0},
      {{-0.0, 0.0}, 0.0},
      {{-1, 1}, 0.0},
      {{1, -not_a_number}, not_a_number},
      {{infinity, -infinity}, not_a_number},
      {{most, -infinity}, -infinity},
      {{infinity, infinity}, infinity},
      {{most, most}, infinity},
      {{most, most, -most}, most},
      {{1, 0x1p-53}, 1},
      {{1, 0x1p-53, 0x1p-1074}, 1 + 0x1p-52}};
  for (const auto& [terms, expected] : cases) {
    SCOPED_TRACE(testing::PrintToString(terms));
    expect_sum(on, terms, world().share(terms.size()), expected);
  }
}

TALLY_TEST(scalars_across, integers_throw_only_if_the_final_total_does_not_fit) {
  // Each PE's own total overflows, with the first upward and the last downward.
  std::vector<std::int64_t> terms(24, INT64_MAX);
  terms.resize(48, INT64_MIN);
  EXPECT_THAT(sums_of(on, terms, world().share(terms.size())), Each(-24));

  // Here only the whole does.
  const auto all = across(world(), on);
  const buffer<std::int64_t> x = part_on<std::int64_t>(on, {INT64_MAX, 1}, world().share(2));
  buffer<std::int64_t> result(on, {7});
  EXPECT_THAT([&] { return sum(all, x); }, fails_with(failure::overflow, "64 bits"));
  EXPECT_THAT([&] { sum_into(all, result.data(), x); }, fails_with(failure::overflow, "64 bits"));
  EXPECT_THAT(result.to_host(), Each(7));
  accumulator<std::int64_t> total = accumulate(all, x);
  EXPECT_FALSE(total.fits());
  EXPECT_EQ((total += -1).value(), INT64_MAX);

  const buffer<unsigned char> bytes(on, {255, 255});
  EXPECT_EQ(sum(all, bytes), 510U * static_cast<unsigned>(world().size()));
}

TALLY_TEST(scalars_across, count_and_for_each_take_each_index_once) {
  const auto all = across(world(), on);
  const range part = part_of(100'000, 1);
  const auto is_third = TALLY_LAMBDA((index_t i) { return i % 3 == 0; });
  EXPECT_EQ(count(all, part, is_third), 33'334);
  EXPECT_EQ(count(all, 0, is_third), 0);

  buffer<int> visits(on, part.size());
  const auto seen = visits.view();
  const auto visit = TALLY_LAMBDA((index_t i) { ++seen[i - part.first]; });
  for_each(all, part, visit);
  EXPECT_THAT(visits.to_host(), Each(1));
}

auto summaries_of(any on, const std::vector<double>& terms, range part) {
  const auto all = across(world(), on);
  const buffer<double> x = part_on(on, terms, part);
  const own_term<double> term{x.data(), part.first};
  return std::vector{reduce(all, x, minimum{}, maximum{}, argmin{}, argmax{}, moments{}),
                     reduce(all, part, term, minimum{}, maximum{}, argmin{}, argmax{}, moments{})};
}

void expect_extremes(any on, const std::vector<double>& terms, located<double> least,
                     located<double> greatest) {
  for (const range part : {world().share(terms.size()), part_of(terms.size(), terms.size())}) {
    for (const auto& [low, high, low_at, high_at, spread] : summaries_of(on, terms, part)) {
      EXPECT_TRUE(same_bits(low, least.value));
      EXPECT_TRUE(same_bits(high, greatest.value));
      EXPECT_TRUE(same_bits(low_at.value, least.value));
      EXPECT_TRUE(same_bits(high_at.value, greatest.value));
      EXPECT_EQ(low_at.index, least.index);
      EXPECT_EQ(high_at.index, greatest.index);
    }
  }
}

TALLY_TEST(scalars_across, extremes_have_the_lowest_index_of_the_whole) {
  expect_extremes(on, {}, {infinity, -1}, {-infinity, -1});
  expect_extremes(on, {0.0, -0.0, 0.0, -0.0}, {-0.0, 1}, {0.0, 0});
  expect_extremes(on, {infinity, infinity}, {infinity, 0}, {infinity, 0});
  expect_extremes(on, {-infinity, -not_a_number, infinity, not_a_number}, {not_a_number, 1},
                  {not_a_number, 1});
  std::vector<double> ties(30'000, -2);
  for (std::size_t i = 7'777; i < ties.size(); i += 1001) ties[i] = -3;
  for (std::size_t i = 21'456; i < ties.size(); i += 1001) ties[i] = 5;
  expect_extremes(on, ties, {-3, 7'777}, {5, 21'456});
}

TALLY_TEST(scalars_across, extremes_of_integers_keep_their_type) {
  const auto all = across(world(), on);
  const buffer<short> x = part_on<short>(on, {4, -9, 32'767, -9}, world().share(4));
  const auto [low, high] = reduce(all, x, argmin{}, maximum{});
  EXPECT_EQ(low.value, -9);
  EXPECT_EQ(low.index, 1);
  EXPECT_EQ(high, 32'767);
  const auto [no_low, no_high] = reduce(all, buffer<short>(), argmin{}, maximum{});
  EXPECT_EQ(no_low.index, -1);
  EXPECT_EQ(no_high, -32'768);
}

void expect_statistics(any on, const std::vector<double>& terms, range part,
                       const statistics<double>& expected) {
  for (const auto& summary : summaries_of(on, terms, part)) {
    const statistics<double>& got = std::get<4>(summary);
    EXPECT_EQ(got.count, expected.count);
    EXPECT_TRUE(same_bits(got.mean, expected.mean));
    EXPECT_TRUE(same_bits(got.variance, expected.variance));
    EXPECT_TRUE(same_bits(got.standard_error, expected.standard_error));
  }
}

TALLY_TEST(scalars_across, moments_match_mpfr) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    std::vector<double> terms = random_terms<double>(seed);
    terms.resize(std::max<std::size_t>(terms.size(), 2));
    expect_statistics(on, terms, part_of(terms.size(), seed), true_statistics(terms));
  }
  expect_statistics(on, {0x1p52 + 1, 0x1p52 + 3}, world().share(2), {2, 0x1p52 + 2, 2, 1});
  expect_statistics(on, {7}, world().share(1), {1, 7, not_a_number, not_a_number});
  expect_statistics(on, {}, {}, {0, not_a_number, not_a_number, not_a_number});
}

TALLY_TEST(scalars_across, reducers_take_their_own_terms_and_may_be_a_user_s) {
  const auto all = across(world(), on);
  constexpr index_t prime = 100'003;
  // The squares of 1 + 2^-30 leave 2^-60 each, once the rest is taken away.
  const auto terms = TALLY_LAMBDA((index_t i) {
    const double factor = 1 + 0x1p-30;
    return values(i,
                  i % 2 == 0 ? product<double>(factor, factor) : product<double>(-1, 1 + 0x1p-29));
  });
  const auto [factorial, rest] =
      reduce(all, world().share(range{1, prime}), terms, product_modulo{prime}, plus{});
  EXPECT_EQ(factorial, prime - 1);  // Wilson's theorem
  EXPECT_EQ(rest, 50'001 * 0x1p-60);
  const buffer<int> x = part_on<int>(on, {3, 4, 5}, world().share(3));
  EXPECT_EQ(reduce(all, x, product_modulo{7}), 4);
}

TALLY_TEST(scalars_across, a_failure_on_one_pe_throws_on_all) {
  const auto all = across(world(), on);
  const auto names = [](const char* text) {
    return fails_from_last(failure::invalid_argument, text);
  };
  const buffer<double> x(on, {1, 2});
  const own_term<double> term{x.data(), 0};
  const span<const double> y(x.data(), is_last() ? 1 : 2);
  const span<const double> lost(is_last() ? nullptr : x.data(), 2);
  const range reversed{is_last() ? 3 : 0, 2};
  const int negative = is_last() ? -5 : 2;
  buffer<double> result(on, 1);
  double* const nowhere = is_last() ? nullptr : result.data();

  EXPECT_THAT([&] { return sum(all, negative, term); }, names("-5"));
  EXPECT_THAT([&] { return accumulate(all, reversed, term); }, names("ends before it starts"));
  EXPECT_THAT([&] { return count(all, negative, term); }, names("-5"));
  EXPECT_THAT([&] { for_each(all, negative, term); }, names("-5"));
  EXPECT_THAT([&] { return dot(all, x, y); }, names("length"));
  EXPECT_THAT([&] { return sum(all, lost); }, names("null"));
  EXPECT_THAT([&] { return reduce(all, lost, argmin{}); }, names("null"));
  EXPECT_THAT([&] { return reduce(all, lost, moments{}); }, names("null"));
  EXPECT_THAT([&] { sum_into(all, nowhere, x); }, names("null"));
  EXPECT_EQ(sum(all, x), 3.0 * world().size());
}

class gpu_scalars_across : public needs_gpu {};

TALLY_GPU_TEST(gpu_scalars_across, pes_may_differ_in_their_executors) {
  check_sums<double>(world().rank() % 2 == 0 ? any(gpu{}) : any(cpu{}));
}

TALLY_GPU_TEST(gpu_scalars_across, host_memory_on_one_pe_throws_on_all) {
  const std::vector<double> on_host{1};
  const buffer<double> on_gpu(gpu{}, on_host);
  const span<const double> x(is_last() ? on_host.data() : on_gpu.data(), 1);
  EXPECT_THAT([&] { return sum(across(world(), gpu{}), x); },
              fails_from_last(failure::invalid_argument, "host memory"));
}

}  // namespace
}  // namespace tally::test
