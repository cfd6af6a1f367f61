#include <limits>
#include <random>

#include "support/back_ends.hpp"

namespace tally::test {
namespace {

TALLY_TEST_SUITE(integers);

template <class T>
void check_type(any on) {
  using limits = std::numeric_limits<T>;
  std::mt19937_64 random(sizeof(T));
  std::vector<T> x(40'003);
  // Small enough that sums of squares fit.
  for (T& term : x)
    term = static_cast<T>(static_cast<T>(random()) >> (sizeof(T) > 2 ? limits::digits - 20 : 0));
  const buffer<T> whole(on, x);
  for (const index_t skip : {0, 1, 7}) {
    const span<const T> part(whole.data() + skip, whole.size() - skip);
    const auto first = x.begin() + skip;
    sum_t<T> total = 0;
    sum_t<T> squares = 0;
    for (auto i = first; i != x.end(); ++i) {
      total += *i;
      squares += sum_t<T>{*i} * *i;
    }
    EXPECT_EQ(sum(on, part), total);
    EXPECT_EQ(dot(on, part, part), squares);
    const auto [least, greatest, statistics] = reduce(on, part, argmin{}, maximum{}, moments{});
    EXPECT_EQ(least.index, std::min_element(first, x.end()) - first);
    EXPECT_EQ(least.value, *std::min_element(first, x.end()));
    EXPECT_EQ(greatest, *std::max_element(first, x.end()));
    EXPECT_EQ(statistics.mean, static_cast<double>(total) / static_cast<double>(part.size()));
  }
  const buffer<T> none(on, 0);
  EXPECT_EQ(sum(on, none), sum_t<T>{0});
  EXPECT_EQ(reduce(on, none, minimum{}, maximum{}), std::tuple(limits::max(), limits::min()));
}

template <class... Ts>
void check_types(any on) {
  (check_type<Ts>(on), ...);
}

TALLY_TEST(integers, of_every_type_reduce_from_arrays) {
  check_types<char, std::int8_t, std::uint8_t, short, unsigned short, int, unsigned, long,
              unsigned long, long long>(on);
  EXPECT_EQ(sum(on, buffer<bool>(on, {true, false, true})), 2);
}

TALLY_TEST(integers, may_pass_64_bits_on_the_way) {
  const auto term = TALLY_LAMBDA((index_t i) { return i < 50'000 ? INT64_MAX : INT64_MIN; });
  EXPECT_EQ(sum(on, 100'000, term), -50'000);
  const auto products = TALLY_LAMBDA((index_t i) {
    return i < 100'000 ? product<std::int64_t>(INT64_MAX, i < 50'000 ? INT64_MAX : -INT64_MAX)
                       : product<std::int64_t>(-3, 5);
  });
  EXPECT_EQ(sum(on, 100'002, products), -30);
  const buffer<unsigned> large(on, {UINT32_MAX});
  EXPECT_EQ(dot(on, large, large), 0xFFFFFFFE00000001U);
}

TALLY_TEST(integers, throw_if_the_total_does_not_fit) {
  const auto overflows = fails_with(failure::overflow, "64 bits");
  EXPECT_THAT([&] { return sum(on, buffer<std::int64_t>(on, {INT64_MAX, 1})); }, overflows);
  EXPECT_THAT([&] { return sum(on, buffer<std::int64_t>(on, {INT64_MIN, -1})); }, overflows);
  const buffer<std::uint64_t> large(on, {UINT64_MAX, 1});
  EXPECT_THAT([&] { return sum(on, large); }, overflows);
  EXPECT_THAT([&] { return dot(on, large, large); }, overflows);
  EXPECT_EQ(sum(on, span(large.data(), 1)), UINT64_MAX);
}

TALLY_TEST(integers, report_an_overflow_by_the_next_synchronize) {
  const buffer<std::int64_t> x(on, std::vector<std::int64_t>(100'000, INT64_MAX));
  buffer<std::int64_t> total(on, {42});
  const auto overflow = [&] {
    sum_into(on, total.data(), x);
    synchronize(on);
  };
  EXPECT_THAT(overflow, fails_with(failure::overflow, "64 bits"));
  EXPECT_EQ(total.to_host()[0], 42);
  sum_into(on, total.data(), span(x.data(), 1));
  synchronize(on);
  EXPECT_EQ(total.to_host()[0], INT64_MAX);
}

TALLY_TEST(integers, long_count_of_ten_billion_ones) {
  EXPECT_EQ(sum(on, 1e10, TALLY_LAMBDA((index_t) { return 1; })), 10'000'000'000);
}

TALLY_TEST(integers, count_what_is_true) {
  EXPECT_EQ(count(on, 100'000, TALLY_LAMBDA((index_t i) { return i % 7 == 0; })), 14'286);
  EXPECT_EQ(count(on, 100, TALLY_LAMBDA((index_t i) { return i & 6; })), 74);
}

}  // namespace
}  // namespace tally::test
