// Floating-point sums and products, from arrays and from lambdas.
#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include "support/back_ends.hpp"
#include "support/oracle.hpp"
#include "support/samples.hpp"

namespace tally::test {
namespace {

template <class T>
struct element {
  span<const T> x;
  TALLY_FUNCTION T operator()(index_t i) const { return x[i]; }
};

template <class T>
struct product_of_elements {
  span<const T> x;
  span<const T> y;
  TALLY_FUNCTION product<T> operator()(index_t i) const { return {x[i], y[i]}; }
};

TALLY_TEST_SUITE(sums);

// A copy that starts `offset` elements past an aligned address, between two NaNs.
template <class T>
class placed {
 public:
  placed(any on, std::vector<T> terms, std::size_t offset) : size_(std::ssize(terms)) {
    terms.insert(terms.begin(), offset, std::numeric_limits<T>::quiet_NaN());
    terms.push_back(std::numeric_limits<T>::quiet_NaN());
    storage_ = buffer<T>(on, terms);
  }
  [[nodiscard]] span<const T> view() const { return {storage_.view().end() - 1 - size_, size_}; }

 private:
  buffer<T> storage_;
  index_t size_;
};

template <class T>
testing::AssertionResult every_form_gives(any on, span<const T> x, T expected, std::uint64_t seed) {
  buffer<T> written(on, {1, 1});
  sum_into(on, written.data(), x);
  sum_into(on, written.data() + 1, x.size(), element<T>{x});

  std::mt19937_64 random(seed);
  index_t cuts[2];
  for (index_t& cut : cuts) cut = std::uniform_int_distribution<index_t>(0, x.size())(random);
  std::ranges::sort(cuts);
  const auto split = accumulate(on, span(x.data() + cuts[1], x.size() - cuts[1])) +
                     accumulate(on, range{cuts[0], cuts[1]}, element<T>{x}) +
                     accumulate(on, span(x.data(), cuts[0]));

  const std::pair<const char*, T> forms[] = {{"array", sum(on, x)},
                                             {"lambda", sum(on, x.size(), element<T>{x})},
                                             {"array into", written.to_host()[0]},
                                             {"lambda into", written.to_host()[1]},
                                             {"split", split.value()}};
  for (const auto& [form, got] : forms) {
    if (auto same = same_bits(got, expected); !same) return same << " from " << form;
  }
  return testing::AssertionSuccess();
}

template <class T>
void check_known_sums(any on, bool long_ones) {
  std::uint64_t seed = 0;
  for (const auto& known : known_sums<T>()) {
    const auto is_long = [](const auto& run) { return run.second > 1'000'000; };
    if (std::ranges::any_of(known.runs, is_long) != long_ones) continue;
    for (std::size_t offset = long_ones ? 3 : 0; offset < 4; ++offset) {
      const placed<T> x(on, offset == 0 ? known.in_order() : known.shuffled(++seed), offset);
      EXPECT_TRUE(every_form_gives(on, x.view(), known.sum, seed)) << known.name;
    }
  }
}

TALLY_TEST(sums, give_the_known_answers) {
  check_known_sums<float>(on, false);
  check_known_sums<double>(on, false);
}

TALLY_TEST(sums, give_the_long_known_answers) {
  check_known_sums<float>(on, true);
  check_known_sums<double>(on, true);
}

template <class T>
void check_random_sums(any on, std::vector<T> (&draw)(std::uint64_t), std::uint64_t seeds) {
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    const std::vector<T> terms = draw(seed);
    const placed<T> x(on, terms, seed % 5);
    ASSERT_TRUE(every_form_gives(on, x.view(), true_sum(terms), seed)) << "seed " << seed;
  }
}

TALLY_TEST(sums, agree_with_mpfr) {
  check_random_sums<float>(on, random_terms<float>, 400);
  check_random_sums<double>(on, random_terms<double>, 400);
}

template <class T>
testing::AssertionResult dot_is_true(any on, const std::vector<T>& a, const std::vector<T>& b) {
  const placed<T> x(on, a, a.size() % 3);
  const placed<T> y(on, b, a.size() % 4);
  const product_of_elements<T> term{x.view(), y.view()};
  const T expected = true_dot(a, b);
  if (auto same = same_bits(dot(on, x.view(), y.view()), expected); !same) return same;
  return same_bits(sum(on, a.size(), term), expected) << " from a lambda";
}

template <class T>
void check_products(any on) {
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    const auto [x, y] = random_factors<T>(seed);
    ASSERT_TRUE(dot_is_true(on, x, y)) << "seed " << seed;
  }
  using limits = std::numeric_limits<T>;
  const T edges[] = {
      0, limits::denorm_min(), 1, limits::max(), limits::infinity(), limits::quiet_NaN()};
  for (const T a : edges) {
    for (const T b : edges) {
      for (const T sign : {T{1}, T{-1}}) {
        EXPECT_TRUE(dot_is_true(on, std::vector(40, a), std::vector(40, sign * b)))
            << a << " * " << b;
      }
    }
  }
}

TALLY_TEST(sums, of_products_agree_with_mpfr) {
  check_products<float>(on);
  check_products<double>(on);
}

template <class T>
void check_outliers(any on) {
  constexpr std::uint64_t seeds = 200;
  check_random_sums<T>(on, terms_with_outliers<T>, seeds);
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    const std::vector<T> terms = terms_with_outliers<T>(seed);
    std::vector<T> magnitudes = terms;
    for (T& each : magnitudes) each = std::abs(each);
    ASSERT_TRUE(dot_is_true(on, terms, magnitudes)) << "seed " << seed;
  }
}

TALLY_TEST(sums, with_a_few_outliers_agree_with_mpfr) {
  check_outliers<float>(on);
  check_outliers<double>(on);
}

TALLY_TEST(sums, of_products_are_exact_outside_the_range_of_double) {
  // 2^12 products of 2^-1080 make 2^-1068, though each alone rounds to zero.
  const buffer<double> tiny(on, std::vector(4096, 0x1p-540));
  EXPECT_EQ(dot(on, tiny, tiny), 0x1p-1068);
  const buffer<double> x(on, {0x1p1000, 3, 0x1p1000});
  const buffer<double> y(on, {0x1p1000, 5, -0x1p1000});
  EXPECT_EQ(dot(on, x, y), 15);
}

template <class T>
void check_specials(any on, const std::vector<T>& terms, const std::vector<std::size_t>& places,
                    const std::vector<T>& specials) {
  for (const std::size_t place : places) {
    for (const T special : specials) {
      std::vector<T> marked = terms;
      marked[place] = special;
      EXPECT_TRUE(every_form_gives(on, placed<T>(on, marked, 0).view(), special, place));
    }
  }
}

TALLY_TEST(sums, find_special_values_among_a_few_outliers) {
  using limits = std::numeric_limits<double>;
  std::vector<double> terms(4096, 1.5);
  for (std::size_t k = 5; k < terms.size(); k += 300) terms[k] = 1e-300;
  check_specials<double>(on, terms, {1024, 1025, 1026, 2000, 4095},
                         {limits::infinity(), -limits::infinity(), limits::quiet_NaN()});
}

template <class T>
void check_specials_among_wide_terms(any on) {
  using limits = std::numeric_limits<T>;
  std::vector<T> terms(5000, limits::max());
  for (std::size_t i = 0; i < terms.size(); i += 2) terms[i] = limits::denorm_min();
  check_specials<T>(on, terms, {0, 1500, 4999}, {-limits::infinity(), -limits::signaling_NaN()});
}

TALLY_TEST(sums, find_special_values_among_wide_terms) {
  check_specials_among_wide_terms<float>(on);
  check_specials_among_wide_terms<double>(on);
}

// Enough of the largest significand, at one place, to overflow any word that is not carried in
// time. The large terms cancel, and keep the others out of the registers.
TALLY_TEST(sums, carry_in_time_on_long_runs_of_wide_terms) {
  const index_t size = index_t{1} << (on.is_gpu() ? 31 : 24);
  for (const double full : {0x1.fffffffffffffp+0, -0x1.fffffffffffffp+16}) {
    const auto term = TALLY_LAMBDA((index_t i) {
      const double large = i % 2 == 0 ? 0x1p900 : -0x1p900;
      return i % 1024 < 512 ? large : full;
    });
    EXPECT_EQ(sum(on, size, term), full * static_cast<double>(size) / 2);
  }
}

TALLY_TEST(sums, of_long_arrays_carry_in_time) {
  const index_t size = index_t{1} << (on.is_gpu() ? 28 : 22);
  buffer<double> x(on, size);
  const auto out = x.view();
  for (const double full : {0x1.fffffffffffffp+0, -0x1.fffffffffffffp+0}) {
    for_each(on, size, TALLY_LAMBDA((index_t i) { out[i] = full; }));
    EXPECT_EQ(sum(on, x), full * static_cast<double>(size));
    EXPECT_EQ(sum(on, span(x.data(), size / 16)), full * static_cast<double>(size) / 16);
  }
}

TALLY_TEST(sums, of_long_ranges_into_memory_span_launches) {
  const index_t size = on.is_gpu() ? 5'000'000'001 : 5'000'001;
  buffer<float> total(on, 1);
  for (int repeat = 0; repeat < 2; ++repeat) {
    sum_into(on, total.data(), {-3, size - 3}, TALLY_LAMBDA((index_t) { return -1.0F; }));
    EXPECT_EQ(total.to_host()[0], -static_cast<float>(size));
  }
}

TALLY_TEST(sums, work_inside_a_lambda) {
  const auto inner = TALLY_LAMBDA((index_t i) {
    accumulator<double> a;
    a += 0x1p100;
    a += product(static_cast<double>(i), 0.5);
    accumulator<double> b;
    b += -0x1p100;
    return (a + b).value();
  });
  EXPECT_EQ(sum(on, 1001, inner), 250'250);
}

}  // namespace
}  // namespace tally::test
