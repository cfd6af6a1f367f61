#include <random>

#include "support/back_ends.hpp"
#include "support/oracle.hpp"
#include "support/samples.hpp"

namespace tally::test {
namespace {

static_assert(std::is_trivially_copyable_v<accumulator<double>>);

template <class T>
class accumulators : public testing::Test {};
using real_types = testing::Types<float, double>;
TYPED_TEST_SUITE(accumulators, real_types, );

// `times` copies of a sum, by doubling.
template <class T>
accumulator<T> repeated(accumulator<T> a, std::uint64_t times) {
  accumulator<T> total;
  for (; times != 0; times /= 2) {
    if (times % 2 == 1) total += a;
    if (times > 1) a += a;
  }
  return total;
}

template <class T, class Term>
accumulator<T> holding(Term term) {
  return accumulator<T>{} += term;
}

TYPED_TEST(accumulators, give_the_known_sums) {
  for (const auto& known : known_sums<TypeParam>()) {
    accumulator<TypeParam> total;
    for (const auto& [term, times] : known.runs) total += repeated(holding<TypeParam>(term), times);
    EXPECT_TRUE(same_bits(total.value(), known.sum)) << known.name;
  }
}

TYPED_TEST(accumulators, agree_with_mpfr_however_the_terms_are_dealt) {
  for (std::uint64_t seed = 0; seed < 500; ++seed) {
    const auto terms = random_terms<TypeParam>(seed);
    std::mt19937_64 random(seed);
    accumulator<TypeParam> hands[3];
    for (const TypeParam x : terms) hands[random() % 3] += x;
    ASSERT_TRUE(same_bits((hands[2] + hands[0] + hands[1]).value(), true_sum(terms))) << seed;
  }
}

TYPED_TEST(accumulators, take_products_unrounded) {
  for (std::uint64_t seed = 0; seed < 500; ++seed) {
    const auto [x, y] = random_factors<TypeParam>(seed);
    accumulator<TypeParam> total;
    for (std::size_t i = 0; i < x.size(); ++i) total += product(x[i], y[i]);
    ASSERT_TRUE(same_bits(total.value(), true_dot(x, y))) << seed;
  }
}

TYPED_TEST(accumulators, hold_2_to_the_63_of_the_largest_products) {
  using limits = std::numeric_limits<TypeParam>;
  const TypeParam top = limits::max();
  auto total = repeated(holding<TypeParam>(product(top, top)), INT64_MAX);
  EXPECT_EQ(total.value(), limits::infinity());
  total += limits::denorm_min();
  total += repeated(holding<TypeParam>(product(top, -top)), INT64_MAX);
  EXPECT_TRUE(same_bits(total.value(), limits::denorm_min()));
}

TYPED_TEST(accumulators, remember_special_values_through_any_number_of_merges) {
  const TypeParam infinity = std::numeric_limits<TypeParam>::infinity();
  for (const TypeParam x : {infinity, -infinity, TypeParam{-0.0}, TypeParam{0}}) {
    EXPECT_TRUE(same_bits(repeated(holding<TypeParam>(x), std::uint64_t{1} << 63).value(), x));
  }
}

TEST(mixed_types, enter_without_rounding) {
  constexpr std::int64_t odd = (std::int64_t{1} << 53) + 1;
  EXPECT_EQ((holding<double>(odd) += -0x1p53).value(), 1);
  EXPECT_EQ((holding<float>(odd) += -0x1p53F).value(), 1);
  EXPECT_EQ(holding<double>(0x1p-149F).value(), 0x1p-149);
  EXPECT_EQ(holding<double>(product(16'777'217, 3.0F)).value(), 50'331'651);
  EXPECT_EQ(holding<double>(product(0x1p-149F, 0.5F)).value(), 0x1p-150);
  EXPECT_EQ(holding<std::int64_t>(product(-1, UINT32_MAX)).value(), -4'294'967'295);
}

TEST(integer_accumulators, fail_only_if_the_final_total_does_not_fit) {
  auto total = repeated(holding<std::int64_t>(product(INT64_MIN, INT64_MIN)), INT64_MAX);
  EXPECT_FALSE(total.fits());
  EXPECT_THAT([&] { return total.value(); }, fails_with(failure::overflow, "64 bits"));
  // 2^126 - 2^63 (2^63 - 1) - 2^63 = 0
  total += repeated(holding<std::int64_t>(product(INT64_MIN, INT64_MAX)) += INT64_MIN, INT64_MAX);
  EXPECT_EQ((total += 5).value(), 5);
}

TEST(integer_accumulators, reach_exactly_to_the_limits) {
  EXPECT_EQ(holding<std::int64_t>(INT64_MIN).value(), INT64_MIN);
  EXPECT_EQ(holding<std::int64_t>(INT64_MAX).value(), INT64_MAX);
  EXPECT_EQ(holding<std::uint64_t>(UINT64_MAX).value(), UINT64_MAX);
  EXPECT_FALSE((holding<std::int64_t>(INT64_MIN) += -1).fits());
  EXPECT_FALSE((holding<std::int64_t>(INT64_MAX) += 1).fits());
  EXPECT_FALSE((holding<std::uint64_t>(UINT64_MAX) += 1).fits());
  EXPECT_FALSE(holding<std::uint64_t>(-1).fits());
}

}  // namespace
}  // namespace tally::test
