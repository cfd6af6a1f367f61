// How calls treat their callables and their arguments.
#include <array>
#include <atomic>
#include <span>
#include <thread>

#include "support/back_ends.hpp"

namespace tally::test {
namespace {

using testing::Each;

TALLY_TEST_SUITE(calls);

TALLY_TEST(calls, visit_each_index_exactly_once) {
  for (const index_t size : {0, 1, 255, 1025, 70'001, 3'000'001}) {
    for (const index_t first : {index_t{0}, index_t{INT32_MAX} - 500, -(index_t{1} << 32) - 500}) {
      buffer<int> visits(on, size);
      buffer<double> total(on, 1);
      const auto seen = visits.view();
      const auto visit =
          TALLY_LAMBDA((index_t i) { return static_cast<double>(++seen[i - first]); });
      const range all{first, first + size};
      for_each(on, all, visit);
      EXPECT_EQ(sum(on, all, visit), 2 * size);
      sum_into(on, total.data(), all, visit);
      EXPECT_EQ(total.to_host()[0], 3 * size);
      EXPECT_THAT(visits.to_host(), Each(3));
    }
  }
}

TALLY_TEST(calls, take_a_lambda_that_the_host_can_also_call) {
  const auto square = TALLY_LAMBDA((index_t i) { return i * i; });
  EXPECT_EQ(sum(on, {1, 5}, square), 30);
  EXPECT_EQ(square(7), 49);
}

TALLY_TEST(calls, refuse_bad_counts) {
  const auto one = TALLY_LAMBDA((index_t) { return 1; });
  const auto names = [](const char* text) { return fails_with(failure::invalid_argument, text); };
  EXPECT_THAT([&] { return sum(on, -5, one); }, names("-5"));
  EXPECT_THAT([&] { return sum(on, 2.5, one); }, names("2.5"));
  EXPECT_THAT([&] { return sum(on, SIZE_MAX, one); }, names("18446744073709551615"));
  EXPECT_THAT([&] { return sum(on, range{9, 4}, one); }, names("from 9 to 4"));
  EXPECT_THAT([&] { return sum(on, range{INT64_MIN, 1}, one); }, names("more than 2^63"));
}

TALLY_TEST(calls, refuse_bad_arrays) {
  const buffer<double> x(on, 3);
  const buffer<double> y(on, 4);
  const auto names = [](const char* text) { return fails_with(failure::invalid_argument, text); };
  EXPECT_THAT([&] { return dot(on, x, y); }, names("3 and 4"));
  EXPECT_THAT([&] { return sum(on, span<double>(nullptr, 2)); }, names("null"));
  EXPECT_THAT([&] { return sum(on, span(x.data(), -2)); }, names("-2"));
  EXPECT_THAT([&] { sum_into(on, nullptr, x); }, names("null"));
}

TALLY_TEST(calls, may_come_from_several_threads_at_once) {
  const auto itself = TALLY_LAMBDA((index_t i) { return static_cast<double>(i); });
  const auto work = [&](index_t size) {
    buffer<double> total(on, 1);
    for (index_t n = size; n < size + 30; ++n) {
      sum_into(on, total.data(), n, itself);
      EXPECT_EQ(sum(on, n + 1, itself), n * (n + 1) / 2);
      EXPECT_EQ(total.to_host()[0], n * (n - 1) / 2);
    }
  };
  std::vector<std::jthread> threads;
  for (const index_t size : {10, 5000, 50'000, 100'000}) threads.emplace_back(work, size);
}

double half(index_t i) { return static_cast<double>(i) / 2; }

TEST(cpu_calls, take_any_callable) {
  const std::vector<double> x{1, 2, 3};
  EXPECT_EQ(sum(cpu{}, 3, [&](index_t i) { return x[static_cast<std::size_t>(i)]; }), 6);
  EXPECT_EQ(sum(cpu{}, 3, [x](auto i) -> const double& { return x[static_cast<std::size_t>(i)]; }),
            6);
  EXPECT_EQ(sum(cpu{}, 4, half), 3);
  EXPECT_EQ(sum(cpu{}, 4, std::function(half)), 3);
  EXPECT_EQ(sum(cpu{}, 2, [p = std::make_unique<int>(4)](index_t) { return *p; }), 8);
}

TEST(cpu_calls, take_any_array) {
  const double plain[] = {1, 2, 3};
  EXPECT_EQ(sum(cpu{}, plain), 6);
  EXPECT_EQ(sum(cpu{}, std::span(plain, 2)), 3);
  EXPECT_EQ(dot(cpu{}, std::array{4.0, 5.0, 6.0}, plain), 32);
}

TEST(cpu_calls, nest) {
  const auto row = [](index_t n) { return sum(cpu{.threads = 3}, n, [](index_t) { return 1.0; }); };
  EXPECT_EQ(sum(cpu{.threads = 3}, 101, row), 5050);
}

TEST(cpu_calls, pass_on_an_exception_and_stop_early) {
  for (const int threads : {1, 7}) {
    const auto failing = [](index_t i) {
      return i != 1234 ? 1.0 : throw std::domain_error("1234");
    };
    EXPECT_THAT([&] { return sum(cpu{threads}, INT64_MAX, failing); },
                testing::ThrowsMessage<std::domain_error>("1234"));
    EXPECT_THROW(for_each(cpu{threads}, INT64_MAX, failing), std::domain_error);
  }
}

}  // namespace
}  // namespace tally::test
