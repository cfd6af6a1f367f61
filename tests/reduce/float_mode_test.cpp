// Sums in a program that was compiled with fast-math, and that changes the floating-point mode.
#include <cfenv>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#include "support/back_ends.hpp"
#include "support/groups.hpp"
#include "support/oracle.hpp"
#include "support/samples.hpp"

namespace tally::test {
namespace {

template <class T>
struct loose_term {
  const T* x;
  const T* y;
  TALLY_FUNCTION auto operator()(index_t i) const {
    return values(x[i], product(x[i], y[i]), x[i]);
  }
};

template <class T>
struct loose_element {
  const T* x;
  TALLY_FUNCTION T operator()(index_t i) const { return x[i]; }
};

TALLY_TEST_SUITE(float_modes);

void set_mode(int rounding) {
  ASSERT_EQ(std::fesetround(rounding), 0);
#ifdef __x86_64__
  constexpr unsigned flush_to_zero_and_denormals_are_zero = 0x8040;
  _mm_setcsr(_mm_getcsr() | flush_to_zero_and_denormals_are_zero);
#endif
}

template <class T>
void check_sums(any on, int rounding) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    const auto [a, b] = random_factors<T>(seed);
    const buffer<T> x(on, a);
    const buffer<T> y(on, b);
    const T least = reduce(on, x, minimum{});

    set_mode(rounding);
    const T of_array = sum(on, x);
    const T of_products = dot(on, x, y);
    const auto of_lambda =
        reduce(on, x.size(), loose_term<T>{x.data(), y.data()}, plus{}, plus{}, minimum{});
    EXPECT_EQ(std::fegetround(), rounding);
    ASSERT_EQ(std::fesetenv(FE_DFL_ENV), 0);

    EXPECT_TRUE(same_bits(of_array, true_sum(a))) << seed;
    EXPECT_TRUE(same_bits(of_products, true_dot(a, b))) << seed;
    EXPECT_TRUE(same_bits(std::get<0>(of_lambda), of_array)) << seed;
    EXPECT_TRUE(same_bits(std::get<1>(of_lambda), of_products)) << seed;
    EXPECT_TRUE(same_bits(std::get<2>(of_lambda), least)) << seed;
  }
}

template <class T>
void check_segments(any on, int rounding) {
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    const groups<T> all = random_groups<T>(seed);
    const ragged_terms terms(all);
    const buffer x(on, terms.values);
    buffer<T> out(on, all.size());
    set_mode(rounding);
    segmented_sum(on, x.size(), loose_element<T>{x.data()}, buffer(on, terms.offsets), out);
    ASSERT_EQ(std::fesetenv(FE_DFL_ENV), 0);
    EXPECT_TRUE(are_sums_of(out.to_host(), all)) << seed;
  }
}

TALLY_TEST(float_modes, change_no_sum) {
  for (const int rounding : {FE_UPWARD, FE_TOWARDZERO}) {
    check_sums<float>(on, rounding);
    check_sums<double>(on, rounding);
    check_segments<float>(on, rounding);
    check_segments<double>(on, rounding);
  }
}

TEST(cpu_float_modes, are_the_default_inside_a_lambda_on_every_thread) {
  set_mode(FE_DOWNWARD);
  const auto rounds_to_nearest = [](index_t) {
    const volatile double tiny = 0x1p-1074;
    return detail::bit_cast<std::uint64_t>(tiny * 1.75) == 2;
  };
  const index_t agreeing = count(cpu{.threads = 5}, 10'000, rounds_to_nearest);
  ASSERT_EQ(std::fesetenv(FE_DFL_ENV), 0);
  EXPECT_EQ(agreeing, 10'000);
}

TEST(cpu_float_modes, that_a_lambda_sets_change_no_sum) {
  const std::vector<double> x = random_terms<double>(11);
  const auto meddling = [&](index_t i) {
    set_mode(FE_UPWARD);
    return x[static_cast<std::size_t>(i)];
  };
  const double total = sum(cpu{.threads = 1}, x.size(), meddling);
  EXPECT_EQ(std::fegetround(), FE_TONEAREST);
  ASSERT_EQ(std::fesetenv(FE_DFL_ENV), 0);
  EXPECT_TRUE(same_bits(total, true_sum(x)));
}

}  // namespace
}  // namespace tally::test
