// Plans whose terms come from a function.
#include "support/back_ends.hpp"
#include "support/groups.hpp"

namespace tally::test {
namespace {

using testing::Each;
using testing::ElementsAre;

TALLY_TEST_SUITE(plans);

TALLY_TEST(plans, add_an_element_s_terms_to_several_arrays_in_one_pass) {
  constexpr int corners = 3;
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    groups<double> all = random_groups<double>(seed);
    while (ragged_terms(all).values.size() % corners != 0) all[0].push_back(1);
    groups<double> negated = all;
    for (std::vector<double>& group : negated) {
      for (double& x : group) x = -x;
    }
    const scattered_terms terms(all, seed);
    const scatter_plan plan(on, buffer(on, terms.targets), all.size());
    const buffer values(on, terms.values);
    buffer<int> visits(on, plan.size() / corners);
    const std::vector<double> old = old_values(all, seed);
    buffer first(on, old);
    buffer second(on, old);

    const auto x = values.view();
    const auto seen = visits.view();
    plan.add(TALLY_LAMBDA((index_t element) {
               ++seen[element];
               contributions<double, corners, 2> given;
               for (int corner = 0; corner < corners; ++corner) {
                 given(corner, 0) = x[corners * element + corner];
                 given(corner, 1) = -given(corner, 0);
               }
               return given;
             }),
             first, second.view());
    EXPECT_TRUE(are_sums_of(first.to_host(), all, old)) << seed;
    EXPECT_TRUE(are_sums_of(second.to_host(), negated, old)) << seed;
    EXPECT_THAT(visits.to_host(), Each(1));
  }
}

TALLY_TEST(plans, take_a_lone_term_or_values_and_may_read_their_output) {
  const scatter_plan plan(on, buffer<int>(on, {1, 0, 1, 1}), 2);
  buffer<std::int64_t> counts(on, {10, 20});
  buffer<std::int64_t> indices(on, 2);
  const auto before = counts.view();
  plan.add(TALLY_LAMBDA((index_t i) { return values(before[i % 2], i); }), counts, indices);
  EXPECT_THAT(counts.to_host(), ElementsAre(10 + 20, 20 + 10 + 10 + 20));
  EXPECT_THAT(indices.to_host(), ElementsAre(1, 5));

  // (1 + 2^-30)^2 is 1 + 2^-29 + 2^-60, and the old values cancel all but that last part.
  buffer<double> squares(on, {-1 - 0x1p-29, -3 - 0x3p-29});
  plan.add(TALLY_LAMBDA((index_t) { return product(1 + 0x1p-30, 1 + 0x1p-30); }), squares);
  EXPECT_THAT(squares.to_host(), ElementsAre(0x1p-60, 0x3p-60));
}

TALLY_TEST(plans, refuse_outputs_and_elements_that_do_not_suit) {
  const auto names = [](const char* text) { return fails_with(failure::invalid_argument, text); };
  const auto pairs = TALLY_LAMBDA((index_t) { return contributions<double, 3, 2>{}; });
  buffer<double> out(on, {7, 7, 7, 7});
  const span<double> front(out.data(), 2);
  const scatter_plan of_three(on, buffer<int>(on, 3), 2);
  EXPECT_THAT([&] { of_three.add(pairs, front, span(out.data() + 1, 2)); },
              names("position 0 of out overlaps position 1 of an earlier output"));
  EXPECT_THAT([&] { of_three.add(pairs, front, out); }, names("4 elements, and needs 2"));
  EXPECT_THAT([&] { of_three.add(on.is_gpu() ? any(cpu{}) : gpu{}, pairs, front, front); },
              names("cannot run on"));
  const scatter_plan of_four(on, buffer<int>(on, 4), 2);
  EXPECT_THAT([&] { of_four.add(pairs, front, span(out.data() + 2, 2)); },
              names("4 targets, which do not divide among elements of 3"));
  EXPECT_THAT(out.to_host(), Each(7));
}

TEST(cpu_plans, write_nothing_if_the_function_throws) {
  const scatter_plan plan(cpu{}, std::vector<int>(5000), 1);
  std::vector<double> out{7};
  const auto throwing = [](index_t i) { return i == 4000 ? throw std::range_error("mine") : 1.0; };
  EXPECT_THROW(plan.add(cpu{.threads = 3}, throwing, out), std::range_error);
  EXPECT_EQ(out[0], 7);
}

}  // namespace
}  // namespace tally::test
