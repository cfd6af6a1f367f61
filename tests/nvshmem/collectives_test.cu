#include <cmath>
#include <random>

#include "nvshmem/places.cuh"
#include "support/oracle.hpp"

namespace tally::test {
namespace {

using testing::ElementsAre;

TALLY_TEST_FORMS(barrier_all);
TALLY_TEST_FORMS(long_broadcast);
TALLY_TEST_FORMS(long_fcollect);
TALLY_TEST_FORMS(long_collect);
TALLY_TEST_FORMS(alltoallmem);
TALLY_TEST_FORMS(long_alltoalls);
TALLY_TEST_FORMS(long_sum_reduce);
TALLY_TEST_FORMS(long_sum_reducescatter);
TALLY_TEST_FORMS(schar_min_reduce);
TALLY_TEST_FORMS(ushort_max_reduce);
TALLY_TEST_FORMS(uint_xor_reduce);
TALLY_TEST_FORMS(double_sum_reduce);
TALLY_TEST_FORMS(float_sum_reduce);
TALLY_TEST_FORMS(half_sum_reduce);
TALLY_TEST_FORMS(bfloat16_sum_reduce);
TALLY_TEST_FORMS(float_max_reduce);
TALLY_TEST_FORMS(float_prod_reduce);

constexpr nvshmem_team_t world = NVSHMEM_TEAM_WORLD;

class collectives : public testing::TestWithParam<place> {
 protected:
  // In place.
  template <class Call, class T>
  std::vector<T> reduced(const std::vector<T>& mine) {
    const symmetric<T> data(mine);
    call<Call>(GetParam(), world, data.data(), data.data(), mine.size());
    return data.values();
  }

  template <class Call, class T>
  void expect_exact_sums(std::size_t count);
};
INSTANTIATE_TEST_SUITE_P(, collectives, testing::ValuesIn(places),
                         testing::PrintToStringParamName());

__global__ void dawdle_and_put(int* word, int value, int to) {
  for (int k = 0; k < 3 * nvshmem_my_pe(); ++k) __nanosleep(1'000'000);
  nvshmem_int_p(word, value, to);
}

TEST_P(collectives, a_barrier_waits_for_the_slowest) {
  const symmetric<int> words(3);
  for (int round = 0; round < 3; ++round) {
    dawdle_and_put<<<1, 1>>>(words.data() + round, round + 1, next());
    call<barrier_all>(GetParam());
    EXPECT_EQ(words.values()[static_cast<std::size_t>(round)], round + 1);
  }
}

TEST_P(collectives, broadcast_and_fcollect_reach_every_pe) {
  for (const std::size_t count : {1U, 1001U}) {
    const symmetric<long> source(marks_of(me(), count));
    const symmetric<long> one(count);
    const symmetric<long> all(times_pes(count));
    const symmetric<long> in_place(times_pes(count));
    call<long_broadcast>(GetParam(), world, one.data(), source.data(), count, pes() - 1);
    EXPECT_EQ(one.values(), marks_of(pes() - 1, count));
    call<long_fcollect>(GetParam(), world, all.data(), source.data(), count);
    long* const own = in_place.data() + (static_cast<std::size_t>(me()) * count);
    nvshmem_long_get(own, source.data(), count, me());
    call<long_collect>(GetParam(), world, in_place.data(), own, count);
    std::vector<long> expected;
    for (int pe = 0; pe < pes(); ++pe)
      std::ranges::copy(marks_of(pe, count), back_inserter(expected));
    EXPECT_EQ(all.values(), expected);
    EXPECT_EQ(in_place.values(), expected);
  }
}

TEST_P(collectives, all_to_all_transposes) {
  constexpr std::size_t count = 5;
  const symmetric<long> source(marks_of(me(), times_pes(3 * count)));
  const symmetric<long> plain(times_pes(count));
  const symmetric<long> spaced(times_pes(2 * count));
  call<alltoallmem>(GetParam(), world, plain.data(), source.data(), count * sizeof(long));
  call<long_alltoalls>(GetParam(), world, spaced.data(), source.data(), 2, 3, count);
  std::vector<long> expected_plain;
  std::vector<long> expected_spaced;
  for (int pe = 0; pe < pes(); ++pe) {
    const std::vector<long> theirs = marks_of(pe, times_pes(3 * count));
    for (std::size_t k = 0; k < count; ++k) {
      const std::size_t at = (static_cast<std::size_t>(me()) * count) + k;
      expected_plain.push_back(theirs[at]);
      expected_spaced.insert(expected_spaced.end(), {theirs[3 * at], 0});
    }
  }
  EXPECT_EQ(plain.values(), expected_plain);
  EXPECT_EQ(spaced.values(), expected_spaced);
}

std::vector<long> total_marks(std::size_t count) {
  std::vector<long> total(count);
  for (int pe = 0; pe < pes(); ++pe) {
    std::ranges::transform(total, marks_of(pe, count), total.begin(), std::plus());
  }
  return total;
}

// The last is more than a team's room for other machines' terms.
TEST_P(collectives, sums_of_any_length) {
  for (const std::size_t count : {1U, 7U, 17'001U}) {
    EXPECT_EQ(reduced<long_sum_reduce>(marks_of(me(), count)), total_marks(count));
  }
  const symmetric<long> source(marks_of(me(), times_pes(3)));
  const symmetric<long> all(times_pes(3));
  const symmetric<long> own(3);
  call<long_sum_reduce>(GetParam(), world, all.data(), source.data(), times_pes(3));
  call<long_sum_reducescatter>(GetParam(), world, own.data(), source.data(), 3U);
  const std::vector<long> total = total_marks(times_pes(3));
  EXPECT_EQ(all.values(), total);
  EXPECT_THAT(own.values(), testing::ElementsAreArray(total.data() + (3L * me()), 3));
}

TEST_P(collectives, other_operations_keep_signs_and_special_values) {
  const bool is_first = me() == 0;
  EXPECT_THAT(reduced<schar_min_reduce>(std::vector{static_cast<signed char>(1 - me())}),
              ElementsAre(2 - pes()));
  EXPECT_THAT(reduced<ushort_max_reduce>(std::vector{static_cast<unsigned short>(32'767 + me())}),
              ElementsAre(32'766 + pes()));
  EXPECT_THAT(reduced<uint_xor_reduce>(std::vector{1U << me()}), ElementsAre((1U << pes()) - 1));
  EXPECT_THAT(reduced<float_prod_reduce>(std::vector{-2.0F}), ElementsAre(std::pow(-2.0, pes())));
  const auto most = reduced<float_max_reduce>(
      std::vector{is_first ? 0.0F : -0.0F, is_first ? NAN : 1.0F, static_cast<float>(me())});
  EXPECT_TRUE(same_bits(most[0], 0.0F));
  EXPECT_TRUE(std::isnan(most[1]));
  EXPECT_TRUE(same_bits(most[2], static_cast<float>(pes() - 1)));
}

// Ties with something far below, cancellation, overflow on the way, and every special value.
template <class T>
std::vector<T> awkward_terms(std::size_t index) {
  using limits = std::numeric_limits<T>;
  const T half_place = limits::epsilon() / 2;
  const std::vector<std::vector<T>> cases = {{1, half_place, limits::denorm_min()},
                                             {1, half_place, -limits::denorm_min()},
                                             {1, half_place},
                                             {limits::max(), limits::max(), -limits::max()},
                                             {limits::max(), limits::max()},
                                             {limits::max(), 1, limits::min(), -limits::max()},
                                             {limits::denorm_min(), limits::denorm_min()},
                                             {limits::infinity(), -limits::infinity()},
                                             {limits::max(), limits::max(), -limits::infinity()},
                                             {1, -limits::quiet_NaN()},
                                             {1, -1},
                                             {}};
  std::vector<T> terms = index < cases.size() ? cases[index] : std::vector<T>();
  std::mt19937_64 bits(index);
  while (index >= cases.size() && terms.size() < times_pes(1)) {
    const auto exponent = static_cast<int>(bits() % (index % 2 == 0 ? 8 : 180)) - 140;
    terms.push_back(std::ldexp(static_cast<T>(static_cast<std::int64_t>(bits())), exponent));
  }
  terms.resize(times_pes(1), T{-0.0F});
  return terms;
}

template <class Call, class T>
void collectives::expect_exact_sums(std::size_t count) {
  std::vector<T> mine(count);
  for (std::size_t k = 0; k < count; ++k)
    mine[k] = awkward_terms<T>(k)[static_cast<std::size_t>(me())];
  const std::vector<T> sums = reduced<Call>(mine);
  for (std::size_t k = 0; k < count; ++k) {
    EXPECT_TRUE(same_bits(sums[k], true_sum(awkward_terms<T>(k)))) << "element " << k;
  }
}

// The host adds a short array itself.
TEST_P(collectives, floating_point_sums_are_exact) {
  for (const std::size_t count : {20U, 1100U}) {
    expect_exact_sums<double_sum_reduce, double>(count);
    expect_exact_sums<float_sum_reduce, float>(count);
  }
}

// The first two terms make a tie, which a third breaks upwards.
TEST_P(collectives, sums_of_16_bit_numbers_are_rounded_once) {
  const auto term = [](float half_place, float least) {
    return std::array{1.0F, half_place, least, 0.0F}[static_cast<std::size_t>(std::min(me(), 3))];
  };
  const half of_halves = reduced<half_sum_reduce>(std::vector{half(term(0x1p-11F, 0x1p-24F))})[0];
  EXPECT_EQ(static_cast<float>(of_halves), pes() < 3 ? 1 : 1 + 0x1p-10F);
  const auto of_bfloats =
      reduced<bfloat16_sum_reduce>(std::vector{nv_bfloat16(term(0x1p-8F, 0x1p-120F))})[0];
  EXPECT_EQ(static_cast<float>(of_bfloats), pes() < 3 ? 1 : 1 + 0x1p-7F);
}

TEST_P(collectives, run_on_rows_and_columns_at_once) {
  nvshmem_team_t row = NVSHMEM_TEAM_INVALID;
  nvshmem_team_t column = NVSHMEM_TEAM_INVALID;
  EXPECT_EQ(nvshmem_team_split_2d(world, 2, nullptr, 0, &row, nullptr, 0, &column), 0);
  const symmetric<long> sums(std::vector<long>(2, 1L << me()));
  call<long_sum_reduce>(GetParam(), row, sums.data(), sums.data(), 1U);
  call<long_sum_reduce>(GetParam(), column, sums.data() + 1, sums.data() + 1, 1U);
  const long all = (1L << pes()) - 1;
  EXPECT_THAT(sums.values(),
              ElementsAre((3L << (me() / 2 * 2)) & all, (0x5555L << (me() % 2)) & all));
  nvshmem_team_destroy(row);
  nvshmem_team_destroy(column);
}

// The library's kernel takes several elements at once, where both arrays are aligned for that. An
// element that is not the call's keeps its zero.
template <class T, class Join>
void expect_any_alignment(int (*reduce)(nvshmem_team_t, T*, const T*, std::size_t, cudaStream_t),
                          Join join, std::size_t count = 4099) {
  const auto term = [](int pe, std::size_t k) {
    return static_cast<int>(((k * 7) + (static_cast<std::size_t>(pe) * 11)) % 23) - 9;
  };
  std::vector<T> mine(count + 4);
  for (std::size_t k = 0; k < mine.size(); ++k) mine[k] = static_cast<T>(term(me(), k));
  const symmetric<T> source(mine);
  for (const auto& [to, from] : {std::pair{0U, 0U}, {1U, 1U}, {3U, 3U}, {0U, 1U}, {3U, 1U}}) {
    const symmetric<T> dest(mine.size());
    EXPECT_EQ(reduce(world, dest.data() + to, source.data() + from, count, nullptr), 0);
    finish();
    std::vector<double> expected(mine.size());
    for (std::size_t k = 0; k < count; ++k) {
      int total = term(0, from + k);
      for (int pe = 1; pe < pes(); ++pe) total = join(total, term(pe, from + k));
      expected[to + k] = total;
    }
    const std::vector<T> totals = dest.values();
    EXPECT_EQ(std::vector<double>(totals.begin(), totals.end()), expected) << to << ' ' << from;
  }
}

TEST(long_reductions, take_any_width_and_alignment) {
  expect_any_alignment(nvshmemx_schar_min_reduce_on_stream, std::ranges::min);
  expect_any_alignment(nvshmemx_short_sum_reduce_on_stream, std::plus());
  expect_any_alignment(nvshmemx_int_max_reduce_on_stream, std::ranges::max);
  expect_any_alignment(nvshmemx_int64_xor_reduce_on_stream, std::bit_xor());
  expect_any_alignment(nvshmemx_half_sum_reduce_on_stream, std::plus());
  expect_any_alignment(nvshmemx_bfloat16_sum_reduce_on_stream, std::plus());
  expect_any_alignment(nvshmemx_bfloat16_max_reduce_on_stream, std::ranges::max);
  expect_any_alignment(nvshmemx_float_min_reduce_on_stream, std::ranges::min);
  expect_any_alignment(nvshmemx_double_sum_reduce_on_stream, std::plus());
}

TEST(long_reductions, outlast_the_grid) {
  // Between machines the grid is one block.
  const bool is_near = nvshmem_team_n_pes(NVSHMEM_TEAM_SHARED) == pes();
  expect_any_alignment(nvshmemx_float_sum_reduce_on_stream, std::plus(),
                       is_near ? 5'000'001 : 4099);
}

TEST(graphs, replay_collectives) {
  const symmetric<long> number(std::vector<long>{1});
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  EXPECT_EQ(cudaStreamCreate(&stream), cudaSuccess);
  EXPECT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
  nvshmemx_long_sum_reduce_on_stream(world, number.data(), number.data(), 1, stream);
  nvshmemx_barrier_all_on_stream(stream);
  nvshmem_barrier_all();  // which must not disturb the capture
  EXPECT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
  EXPECT_EQ(cudaGraphInstantiate(&runnable, graph), cudaSuccess);
  for (int k = 0; k < 3; ++k) EXPECT_EQ(cudaGraphLaunch(runnable, stream), cudaSuccess);
  finish();
  EXPECT_THAT(number.values(), ElementsAre(pes() * pes() * pes()));
  EXPECT_EQ(cudaGraphExecDestroy(runnable), cudaSuccess);
  EXPECT_EQ(cudaGraphDestroy(graph), cudaSuccess);
  EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
}

}  // namespace
}  // namespace tally::test
