// Ragged segments of an array.
#include "support/back_ends.hpp"
#include "support/groups.hpp"
#include "support/oracle.hpp"
#include "support/samples.hpp"

namespace tally::test {
namespace {

using testing::Each;
using testing::ElementsAre;

TALLY_TEST_SUITE(ragged_segments);

template <class T>
testing::AssertionResult sums_match(any on, const groups<T>& all) {
  const ragged_terms terms(all);
  buffer<T> out(on, std::vector<T>(all.size(), 7));
  segmented_sum(on, buffer(on, terms.values), buffer(on, terms.offsets), out);
  return are_sums_of(out.to_host(), all);
}

TALLY_TEST(ragged_segments, match_mpfr) {
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    EXPECT_TRUE(sums_match(on, random_groups<double>(seed))) << seed;
    EXPECT_TRUE(sums_match(on, random_groups<float>(seed))) << seed;
  }
}

template <class T>
void check_known_sums(any on) {
  groups<T> all;
  std::vector<T> expected;
  for (const known_sum<T>& known : known_sums<T>()) {
    if (!known.runs.empty() && known.runs.back().second > 100'000) continue;
    all.push_back(known.shuffled(all.size()));
    expected.push_back(known.sum);
  }
  const ragged_terms terms(all);
  buffer<T> out(on, all.size());
  segmented_sum(on, buffer(on, terms.values), buffer(on, terms.offsets), out);
  auto wanted = expected.begin();
  for (const T got : out.to_host()) EXPECT_TRUE(same_bits(got, *wanted++));
}

TALLY_TEST(ragged_segments, give_the_known_sums) {
  check_known_sums<double>(on);
  check_known_sums<float>(on);
}

TALLY_TEST(ragged_segments, long_one_among_many_tiny) {
  groups<double> all;
  for (std::uint64_t k = 0; k < 20'000; ++k) {
    all.push_back(random_group<double>(k, k == 12'345 ? 1'000'003 : k % 4));
  }
  EXPECT_TRUE(sums_match(on, all));
}

TALLY_TEST(ragged_segments, may_be_empty_or_absent) {
  EXPECT_TRUE(sums_match(on, groups<double>(70'000)));
  EXPECT_TRUE(sums_match(on, groups<double>()));
  const buffer<float> none(on, 0);
  segmented_sum(on, none, buffer<int>(on, 0), span<float>());
  synchronize(on);
}

template <class Offset>
void check_offset_type(any on) {
  const buffer<double> values(on, {100, 1, 2, 4, 100});
  buffer<double> out(on, 3);
  segmented_sum(on, values, buffer<Offset>(on, {1, 3, 3, 4}), out.view());
  EXPECT_THAT(out.to_host(), ElementsAre(3, 0, 4));
}

TALLY_TEST(ragged_segments, take_any_offset_type_and_may_skip_the_ends) {
  check_offset_type<int>(on);
  check_offset_type<unsigned>(on);
  check_offset_type<long long>(on);
  check_offset_type<std::size_t>(on);
}

template <class T>
void check_integers(any on, T term) {
  const std::vector<index_t> offsets{0, 3, 3, 200, 3000, 50'000};
  buffer<sum_t<T>> out(on, 5);
  segmented_sum(on, buffer(on, std::vector<T>(50'000, term)), buffer(on, offsets), out);
  const sum_t<T> x{term};
  EXPECT_THAT(out.to_host(), ElementsAre(3 * x, 0, 197 * x, 2800 * x, 47'000 * x));
}

TALLY_TEST(ragged_segments, sum_integers_to_64_bits) {
  check_integers<std::int8_t>(on, INT8_MIN);
  check_integers<std::uint16_t>(on, UINT16_MAX);
  check_integers<std::int32_t>(on, INT32_MIN);
  check_integers<std::uint32_t>(on, UINT32_MAX);
  check_integers<std::int64_t>(on, -(std::int64_t{1} << 46) - 1);
  check_integers<std::uint64_t>(on, (std::uint64_t{1} << 48) + 1);
}

TALLY_TEST(ragged_segments, skip_only_the_integer_totals_that_do_not_fit) {
  std::vector<std::int64_t> values{INT64_MAX, INT64_MAX, INT64_MIN, INT64_MIN, -1};
  values.resize(20'000, INT64_MAX);
  const buffer x(on, values);
  const buffer<int> offsets(on, {0, 3, 5, 20'000});
  buffer<std::int64_t> out(on, {7, 7, 7});
  EXPECT_THAT(to_the_end(on, [&] { segmented_sum(on, x, offsets, out); }),
              fails_with(failure::overflow, "64 bits"));
  EXPECT_THAT(out.to_host(), ElementsAre(INT64_MAX - 1, 7, 7));
}

template <class Offset>
void expect_refusal(any on, const std::vector<Offset>& offsets, const char* text) {
  const buffer values(on, std::vector<double>(30'000, 1));
  const buffer bounds(on, offsets);
  buffer out(on, std::vector<double>(offsets.size() - 1, 7));
  EXPECT_THAT(to_the_end(on, [&] { segmented_sum(on, values, bounds, out); }),
              fails_with(failure::invalid_argument, text));
  EXPECT_THAT(out.to_host(), Each(7));
  // The next call must find no trace of that one.
  buffer<double> good(on, 2);
  segmented_sum(on, values, buffer<int>(on, {0, 20'000, 30'000}), good);
  EXPECT_THAT(good.to_host(), ElementsAre(20'000, 10'000));
}

TALLY_TEST(ragged_segments, refuse_the_first_bad_offset_and_write_nothing) {
  expect_refusal<int>(on, {0, 5, 4, 3}, "position 2 is 4, below the 5 before it");
  expect_refusal<int>(on, {0, 5, 30'001, 7}, "position 2 is 30001, outside the 30000 values");
  expect_refusal<int>(on, {-1, 20'000}, "position 0 is -1");
  expect_refusal<int>(on, {30'001}, "position 0 is 30001");
  expect_refusal<index_t>(on, {0, INT64_MIN, 20'000}, "position 1 is -9223372036854775808");
  expect_refusal<std::uint64_t>(on, {0, 9, UINT64_MAX}, "position 2 is 18446744073709551615");
  std::vector<unsigned> zigzag(200'000);
  for (std::size_t k = 100'001; k < zigzag.size(); k += 2) zigzag[k] = 30'000;
  expect_refusal(on, zigzag, "position 100002 is 0, below the 30000");
}

TALLY_TEST(ragged_segments, refuse_an_output_of_the_wrong_size_or_in_an_input) {
  const auto names = [](const char* text) { return fails_with(failure::invalid_argument, text); };
  buffer<std::int64_t> x(on, {0, 1, 2, 3, 4, 5});
  const span<std::int64_t> last_two(x.data() + 4, 2);
  const buffer<int> offsets(on, {0, 1, 2});
  EXPECT_THAT([&] { segmented_sum(on, x, offsets, x); },
              names("offsets of 3 elements, and needs 7"));
  EXPECT_THAT([&] { segmented_sum(on, x, offsets, last_two); },
              names("position 0 of out overlaps position 4 of values"));
  EXPECT_THAT([&] { segmented_sum(on, offsets, span(x.data() + 1, 3), span(x.data(), 2)); },
              names("position 1 of out overlaps position 0 of offsets"));
  EXPECT_THAT(x.to_host(), ElementsAre(0, 1, 2, 3, 4, 5));
  segmented_sum(on, span(x.data(), 4), offsets, last_two);
  EXPECT_THAT(x.to_host(), ElementsAre(0, 1, 2, 3, 0, 1));
}

}  // namespace
}  // namespace tally::test
