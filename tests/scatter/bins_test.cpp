// Sums that many threads add to at once: bins, and a lone accumulator.
#include "support/back_ends.hpp"
#include "support/groups.hpp"
#include "support/oracle.hpp"
#include "support/samples.hpp"

namespace tally::test {
namespace {

template <class T>
struct binning {
  bins_view<T> view;
  const T* values;
  const int* targets;
  TALLY_FUNCTION void operator()(index_t i) const { view.add(targets[i], values[i]); }
};

using testing::Each;
using testing::ElementsAre;

TALLY_TEST_SUITE(binned);

template <class T>
std::vector<T> rounded(any on, const bins<T>& sums) {
  buffer out(on, std::vector<T>(static_cast<std::size_t>(sums.size()), 7));
  sums.round_to(out);
  return out.to_host();
}

template <class T>
void check_groups(any on, std::uint64_t seed) {
  const groups<T> all = random_groups<T>(seed);
  const scattered_terms terms(all, seed);
  const buffer values(on, terms.values);
  const buffer targets(on, terms.targets);
  bins<T> sums(on, all.size());
  const binning<T> add{sums.view(), values.data(), targets.data()};
  for_each(on, values.size() / 2, add);
  static_cast<void>(rounded(on, sums));  // which must lose nothing
  for_each(on, {values.size() / 2, values.size()}, add);
  EXPECT_TRUE(are_sums_of(rounded(on, sums), all)) << seed;
  std::vector<T> unrounded;
  for (const accumulator<T>& sum : sums.to_host()) unrounded.push_back(sum.value());
  EXPECT_TRUE(are_sums_of(unrounded, all)) << seed;
  sums.clear();
  EXPECT_TRUE(are_sums_of(rounded(on, sums), groups<T>(all.size()))) << seed;
}

TALLY_TEST(binned, sums_match_mpfr_across_calls) {
  for (std::uint64_t seed = 0; seed < 15; ++seed) {
    check_groups<double>(on, seed);
    check_groups<float>(on, seed);
  }
}

TALLY_TEST(binned, sums_take_exact_products) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const auto [a, b] = random_factors<double>(seed);
    const buffer left(on, a);
    const buffer right(on, b);
    bins<double> sums(on, 2);
    const auto x = left.view();
    const auto y = right.view();
    const auto view = sums.view();
    for_each(on, x.size(), TALLY_LAMBDA((index_t i) { view.add(1, product(x[i], y[i])); }));
    EXPECT_TRUE(same_bits(rounded(on, sums)[1], true_dot(a, b))) << seed;
  }
}

TALLY_TEST(binned, long_columns_of_float_ones) {
  bins<float> sums(on, 4);
  const auto view = sums.view();
  for_each(on, 16e7, TALLY_LAMBDA((index_t i) { view.add(i % 4, 1.0F); }));
  EXPECT_THAT(rounded(on, sums), Each(4e7F));
}

// A limb is carried after 2^20 full digits. One accumulator has no copies to share them.
TALLY_TEST(binned, long_atomic_additions_carry) {
  constexpr index_t terms = (1 << 22) + 1;
  for (const double term : {0x1.fffffffffffffp52, -0x1.fffffffffffffp52}) {
    accumulator<double> start;
    start += -term;
    buffer<accumulator<double>> total(on, {start});
    accumulator<double>* const shared = total.data();
    for_each(on, terms, TALLY_LAMBDA((index_t) { atomic_add(shared, term); }));
    accumulator<double> got = total.to_host()[0];
    EXPECT_EQ(got.value(), 0x1p22 * term);
    for (int k = 0; k < 40; ++k) got += got;
    got += product(-0x1p62, term);
    EXPECT_TRUE(same_bits(got.value(), 0.0));
  }
}

TALLY_TEST(binned, integers_throw_only_if_the_final_total_does_not_fit) {
  bins<std::int64_t> sums(on, 2);
  const auto view = sums.view();
  const auto add_to_both = TALLY_LAMBDA((index_t i) {
    view.add(0, i < 2 ? INT64_MAX : INT64_MIN);
    view.add(1, true);
  });
  for_each(on, 2, add_to_both);
  buffer<std::int64_t> out(on, {7, 7});
  EXPECT_THAT(to_the_end(on, [&] { sums.round_to(out); }),
              fails_with(failure::overflow, "64 bits"));
  EXPECT_THAT(out.to_host(), ElementsAre(7, 2));
  for_each(on, {2, 4}, add_to_both);
  EXPECT_THAT(rounded(on, sums), ElementsAre(-2, 4));
}

TALLY_TEST(binned, sums_refuse_a_bin_out_of_range) {
  const auto names = [](const char* text) { return fails_with(failure::invalid_argument, text); };
  bins<double> sums(on, 3);
  const buffer<double> ones(on, {1, 1, 1});
  const buffer<int> targets(on, {2, 3, -1});
  const binning<double> add{sums.view(), ones.data(), targets.data()};
  EXPECT_THAT(to_the_end(on, [&] { for_each(on, {1, 2}, add); }), names("bin 3 of 3"));
  EXPECT_THAT(to_the_end(on, [&] { for_each(on, {2, 3}, add); }), names("bin -1 of 3"));
  for_each(on, 1, add);
  const bins<double> moved = std::move(sums);
  EXPECT_THAT(rounded(on, moved), ElementsAre(0, 0, 1));
  EXPECT_THAT([&] { moved.round_to(buffer<double>(on, 2).view()); },
              names("2 elements, and needs 3"));
  EXPECT_THAT([&] { bins<double>(on, -1); }, names("-1"));
  EXPECT_THAT([&] { bins<double>(on, 1e15); }, fails_with(failure::out_of_memory, "memory"));
  EXPECT_TRUE(bins<double>(on, 0).to_host().empty());
}

}  // namespace
}  // namespace tally::test
