// Segments whose terms come from a function.
#include "support/back_ends.hpp"
#include "support/groups.hpp"
#include "support/oracle.hpp"
#include "support/samples.hpp"

namespace tally::test {
namespace {

template <class T>
struct row_major {
  const T* x;
  index_t length;
  TALLY_FUNCTION T operator()(index_t segment, index_t i) const { return x[segment * length + i]; }
};

template <class T>
struct row_products {
  const T* x;
  const T* y;
  TALLY_FUNCTION product<T> operator()(index_t i) const { return {x[i], y[i]}; }
};

using testing::Each;
using testing::ElementsAre;

TALLY_TEST_SUITE(lambda_segments);

template <class T>
void check_uniform(any on, std::size_t segments, std::size_t length) {
  groups<T> all;
  for (std::size_t k = 0; k < segments; ++k) all.push_back(random_group<T>(k + length, length));
  const buffer x(on, ragged_terms(all).values);
  buffer out(on, std::vector<T>(segments, 7));
  segmented_sum(on, segments, length, row_major<T>{x.data(), static_cast<index_t>(length)}, out);
  EXPECT_TRUE(are_sums_of(out.to_host(), all)) << segments << " of " << length;
}

TALLY_TEST(lambda_segments, match_mpfr) {
  for (const std::size_t length : {0U, 1U, 2U, 3U, 8U, 15U, 16U, 49U, 256U, 257U, 1025U, 20'001U}) {
    const std::size_t segments = std::min<std::size_t>(60'003 / (length + 1), 700);
    check_uniform<double>(on, segments, length);
    check_uniform<float>(on, segments, length);
  }
  check_uniform<double>(on, 0, 5);
  check_uniform<double>(on, 1, 5);
}

// Enough segments to fill a GPU, which then gives each fewer lanes.
TALLY_TEST(lambda_segments, long_runs_match_mpfr) {
  check_uniform<double>(on, 140'000, 3);
  check_uniform<double>(on, 70'000, 19);
  check_uniform<float>(on, 4500, 300);
  check_uniform<double>(on, 2500, 600);
}

template <class T>
void check_products(any on, std::uint64_t seed) {
  std::vector<T> x;
  std::vector<T> y;
  std::vector<index_t> offsets{0};
  std::vector<T> expected;
  for (std::uint64_t row = 0; row < 25; ++row) {
    const auto [a, b] = random_factors<T>((25 * seed) + row);
    x.insert(x.end(), a.begin(), a.end());
    y.insert(y.end(), b.begin(), b.end());
    offsets.push_back(std::ssize(x));
    expected.push_back(true_dot(a, b));
  }
  const buffer left(on, x);
  const buffer right(on, y);
  buffer<T> out(on, expected.size());
  segmented_sum(on, x.size(), row_products<T>{left.data(), right.data()}, buffer(on, offsets), out);
  auto wanted = expected.begin();
  for (const T got : out.to_host()) EXPECT_TRUE(same_bits(got, *wanted++)) << seed;
}

TALLY_TEST(lambda_segments, take_exact_products) {
  for (std::uint64_t seed = 0; seed < 6; ++seed) {
    check_products<double>(on, seed);
    check_products<float>(on, seed);
  }
  // Each product is near 2^126, and they cancel but for 2 * 3.
  const buffer<std::int64_t> x(on, {INT64_MAX, 2, INT64_MAX, 5});
  const buffer<std::int64_t> y(on, {INT64_MAX, 3, -INT64_MAX, -7});
  buffer<std::int64_t> out(on, 2);
  segmented_sum(on, 4, row_products<std::int64_t>{x.data(), y.data()}, buffer<int>(on, {0, 3, 4}),
                out);
  EXPECT_THAT(out.to_host(), ElementsAre(6, -35));
}

TALLY_TEST(lambda_segments, take_products_from_a_lambda_too) {
  // 1/3 rounds to (1 - 2^-54) / 3, and to float, (1 + 2^-25) / 3.
  buffer<double> doubles(on, 2);
  segmented_sum(
      on, 2, 2, TALLY_LAMBDA((index_t, index_t i) {
        return i == 0 ? product(1.0 / 3, 3.0) : product(-1.0, 1.0);
      }),
      doubles);
  EXPECT_THAT(doubles.to_host(), Each(-0x1p-54));
  buffer<float> floats(on, 2);
  segmented_sum(
      on, 4, TALLY_LAMBDA((index_t i) {
        return i % 2 == 0 ? product(1.0F / 3, 3.0F) : product(-1.0F, 1.0F);
      }),
      buffer<int>(on, {0, 2, 4}), floats);
  EXPECT_THAT(floats.to_host(), Each(0x1p-25F));
}

TALLY_TEST(lambda_segments, call_once_for_each_term) {
  for (const auto& [segments, length] : {std::pair(50'000, 3), {300, 700}, {3, 70'001}, {1, 9}}) {
    buffer<int> visits(on, segments * length);
    const auto seen = visits.view();
    const index_t row = length;
    // Terms that cancel to far below their size, so that no quick rounding is sure.
    const auto visit = TALLY_LAMBDA((index_t segment, index_t i) {
      ++seen[segment * row + i];
      const double sizes[] = {0x1p300, 0x1p150, 1, -0x1p300, -0x1p150, -1};
      return sizes[i % 6];
    });
    buffer<double> out(on, segments);
    segmented_sum(on, segments, length, visit, out);
    EXPECT_THAT(visits.to_host(), Each(1));
  }
}

TALLY_TEST(lambda_segments, take_ranges_for_counts) {
  for (const index_t length : {3, 100, 70'001}) {
    for (const index_t first : {index_t{-50}, (index_t{1} << 32) - 2, INT64_MAX - length}) {
      const range indices{first, first + length};
      buffer<std::int64_t> out(on, 2);
      segmented_sum(
          on, {-7, -5}, indices,
          TALLY_LAMBDA((index_t s, index_t i) { return s * (i - first + 1); }), out);
      const index_t triangle = length * (length + 1) / 2;
      EXPECT_THAT(out.to_host(), ElementsAre(-7 * triangle, -6 * triangle));
      segmented_sum(
          on, indices,
          TALLY_LAMBDA((index_t i) { return i - first + 1; }), buffer<index_t>(on, {0, 2, length}),
          out);
      EXPECT_THAT(out.to_host(), ElementsAre(3, triangle - 3));
    }
  }
}

TALLY_TEST(lambda_segments, draw_from_a_stream_for_each_segment) {
  const auto word = TALLY_LAMBDA((index_t, index_t, rng& r) { return r.bits(); });
  for (const index_t length : {5, 3000}) {
    buffer<std::uint64_t> out(on, 4);
    segmented_sum(on, 4, length, with_rng(9, 100, word), out);
    index_t step = 100;
    for (const std::uint64_t got : out.to_host()) {
      std::uint64_t expected = 0;
      for (index_t i = 0; i < length; ++i) expected += rng(9, i, step).bits();
      EXPECT_EQ(got, expected);
      ++step;
    }
  }
}

TALLY_TEST(lambda_segments, long_columns_of_float_ones) {
  buffer<float> out(on, 4);
  segmented_sum(on, 4, 4e7, TALLY_LAMBDA((index_t, index_t) { return 1.0F; }), out);
  EXPECT_THAT(out.to_host(), Each(4e7F));
}

TALLY_TEST(lambda_segments, refuse_bad_arguments) {
  const auto names = [](const char* text) { return fails_with(failure::invalid_argument, text); };
  const auto one = TALLY_LAMBDA((index_t, index_t) { return 1.0F; });
  buffer<float> out(on, {7, 7});
  EXPECT_THAT([&] { segmented_sum(on, 3, 1, one, out); }, names("out of 2 elements, and needs 3"));
  EXPECT_THAT([&] { segmented_sum(on, 2, -1, one, out); }, names("-1"));
  EXPECT_THAT([&] { segmented_sum(on, 2, INT64_MAX / 2, one, out); }, names("too many"));
  const buffer<int> offsets(on, {0, 2, 4});
  const row_products<float> never{nullptr, nullptr};
  EXPECT_THAT(to_the_end(on, [&] { segmented_sum(on, 3, never, offsets, out); }),
              names("position 2 is 4, outside the 3 values"));
  EXPECT_THAT(out.to_host(), Each(7));
}

// Each term is its index's upper half, and one more than its segment.
void check_past_32_bits(any on, index_t segments) {
  constexpr index_t length = 10'000'000'000;
  buffer<std::int64_t> out(on, segments);
  segmented_sum(
      on, segments, length,
      TALLY_LAMBDA((index_t s, index_t i) { return static_cast<int>((i >> 32) + s + 1); }), out);
  constexpr index_t upper_halves = (index_t{1} << 32) + (2 * (length - (index_t{2} << 32)));
  index_t segment = 0;
  for (const std::int64_t got : out.to_host()) EXPECT_EQ(got, upper_halves + (++segment * length));
}

using gpu_segments = needs_gpu;

TALLY_GPU_TEST(gpu_segments, long_ten_of_ten_billion_terms) { check_past_32_bits(gpu{}, 10); }
TEST(cpu_segments, long_one_of_ten_billion_terms) { check_past_32_bits(cpu{}, 1); }

TALLY_GPU_TEST(gpu_segments, long_billion_of_three_terms) {
  const any on = gpu{};
  constexpr index_t segments = 1'000'000'000;
  buffer<float> out(on, segments);
  segmented_sum(
      on, segments, 3,
      TALLY_LAMBDA((index_t s, index_t i) { return static_cast<float>(s % 1000 + i); }), out);
  const auto sums = out.view();
  EXPECT_EQ(count(on, segments, TALLY_LAMBDA((index_t s) { return sums[s] == static_cast<float>(3 * (s % 1000) + 3); })),
            segments);
}

TEST(cpu_segments, pass_on_a_lambda_s_exception) {
  std::vector<double> out(100);
  const auto throwing = [](index_t segment, index_t) {
    return segment == 77 ? throw std::range_error("mine") : 1.0;
  };
  EXPECT_THROW(segmented_sum(cpu{.threads = 4}, 100, 500, throwing, out), std::range_error);
}

}  // namespace
}  // namespace tally::test
