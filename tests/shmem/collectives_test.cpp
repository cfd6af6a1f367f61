#include <cfenv>
#include <cmath>
#include <complex>
#include <random>
#include <tally/tally.hpp>

#include "shmem/pes.hpp"
#include "support/oracle.hpp"

namespace tally::test {
namespace {

std::size_t times_pes(std::size_t count) { return count * static_cast<std::size_t>(pes()); }

TEST(collectives, broadcast_from_either_end) {
  for (const std::size_t count : counts) {
    const symmetric<long> source(marks_of(me(), count));
    const symmetric<long> dest(count);
    for (const int root : {0, pes() - 1}) {
      EXPECT_EQ(shmem_broadcast(SHMEM_TEAM_WORLD, dest.data(), source.data(), count, root), 0);
      EXPECT_TRUE(dest.values() == marks_of(root, count)) << count;
    }
  }
}

TEST(collectives, collect_parts_of_any_size) {
  const auto count_of = [](int pe) { return pe == 1 ? 0 : counts[(pe * 3 + 2) % 7]; };
  std::vector<long> expected;
  for (int pe = 0; pe < pes(); ++pe) {
    std::ranges::copy(marks_of(pe, count_of(pe)), back_inserter(expected));
  }
  const symmetric<long> source(marks_of(me(), std::ranges::max(counts)));
  const symmetric<long> dest(expected.size());
  shmem_collect(SHMEM_TEAM_WORLD, dest.data(), source.data(), count_of(me()));
  EXPECT_TRUE(dest.values() == expected);
}

TEST(collectives, exchange_blocks_with_and_without_strides) {
  for (const std::size_t count : {1UL, 9UL, 5000UL}) {
    const std::size_t all = times_pes(count);
    const symmetric<long> source(marks_of(me(), 2 * all));
    const symmetric<long> packed(all);
    const symmetric<long> spread(3 * all);
    shmem_alltoall(SHMEM_TEAM_WORLD, packed.data(), source.data(), count);
    shmem_alltoalls(SHMEM_TEAM_WORLD, spread.data(), source.data(), 3, 2, count);
    std::vector<long> expected_packed;
    std::vector<long> expected_spread;
    for (int pe = 0; pe < pes(); ++pe) {
      const std::vector<long> theirs = marks_of(pe, 2 * all);
      for (std::size_t k = 0; k < count; ++k) {
        const std::size_t at = static_cast<std::size_t>(me()) * count + k;
        expected_packed.push_back(theirs[at]);
        expected_spread.insert(expected_spread.end(), {theirs[2 * at], 0, 0});
      }
    }
    EXPECT_TRUE(packed.values() == expected_packed) << count;
    EXPECT_TRUE(spread.values() == expected_spread) << count;
  }
}

template <class T>
using reduce_call = int (*)(shmem_team_t, T*, const T*, std::size_t);

template <class T, class Join>
void expect_fold(reduce_call<T> reduce, const Join& join) {
  for (const std::size_t count : counts) {
    std::vector<T> expected = marks_of<T>(0, count);
    for (int pe = 1; pe < pes(); ++pe) {
      std::ranges::transform(expected, marks_of<T>(pe, count), expected.begin(),
                             [&](T a, T b) { return static_cast<T>(join(a, b)); });
    }
    const symmetric<T> in_place(marks_of<T>(me(), count));
    EXPECT_EQ(reduce(SHMEM_TEAM_WORLD, in_place.data(), in_place.data(), count), 0);
    EXPECT_TRUE(in_place.values() == expected) << count;
  }
}

TEST(reductions, fold_in_the_order_of_the_pes_and_wrap) {
  expect_fold(shmem_int8_max_reduce, std::ranges::max);
  expect_fold(shmem_uint8_min_reduce, std::ranges::min);
  expect_fold(shmem_short_sum_reduce, std::plus());
  expect_fold(shmem_ulong_prod_reduce, std::multiplies());
  expect_fold(shmem_uint_and_reduce, std::bit_and());
  expect_fold(shmem_int64_or_reduce, std::bit_or());
  expect_fold(shmem_ushort_xor_reduce, std::bit_xor());
  expect_fold(shmem_double_prod_reduce, std::multiplies());
  expect_fold(shmem_longdouble_max_reduce, std::ranges::max);
}

// Near and far apart, with the second PE's terms often cancelling the first's.
template <class T>
std::vector<T> hard_terms(int pe, std::size_t count) {
  std::vector<T> terms(count);
  std::mt19937 own(static_cast<unsigned>(pe) + 1);
  std::mt19937 pair(0);
  const int most = std::numeric_limits<T>::max_exponent;
  for (std::size_t k = 0; k < count; ++k) {
    const bool cancels = pe < 2 && k % 3 == 0;
    std::mt19937& random = cancels ? pair : own;
    const int reach = k % 2 == 0 ? 30 : most;
    const T fraction = std::uniform_real_distribution<T>(-1, 1)(random);
    terms[k] = std::ldexp(cancels && pe == 1 ? -fraction : fraction,
                          std::uniform_int_distribution(-reach, reach)(random));
  }
  return terms;
}

template <class T>
void expect_true_sums(std::size_t count) {
  const symmetric<T> source(hard_terms<T>(me(), count));
  const symmetric<T> dest(count);
  std::fesetround(FE_UPWARD);
  shmem_sum_reduce(SHMEM_TEAM_WORLD, dest.data(), source.data(), count);
  std::fesetround(FE_TONEAREST);
  std::vector<std::vector<T>> columns(count);
  for (int pe = 0; pe < pes(); ++pe) {
    const std::vector<T> terms = hard_terms<T>(pe, count);
    for (std::size_t k = 0; k < count; ++k) columns[k].push_back(terms[k]);
  }
  for (std::size_t k = 0; k < count; ++k)
    EXPECT_TRUE(same_bits(dest[k], true_sum(columns[k]))) << k;
}

TEST(reductions, sum_exactly_in_any_rounding_mode) {
  for (const std::size_t count : {1UL, 8UL, 9001UL}) {
    expect_true_sums<float>(count);
    expect_true_sums<double>(count);
  }
}

// The first and the last PE's terms cancel, and each of the others adds one.
template <class T>
T cancelling_term(T large) {
  if (pes() == 1) return 0;
  if (me() == 0) return large;
  return me() == pes() - 1 ? -large : T{1};
}

TEST(reductions, sum_long_doubles_and_complex_numbers_exactly) {
  const int ones = std::max(pes() - 2, 0);
  const symmetric<long double> wide(std::vector{cancelling_term(1e4000L)});
  shmem_sum_reduce(SHMEM_TEAM_WORLD, wide.data(), wide.data(), 1);
  EXPECT_EQ(wide[0], ones);
  const symmetric<double> parts(std::vector{cancelling_term(1e300), -cancelling_term(1e30)});
  auto* number = reinterpret_cast<tally_shmem_complexd*>(parts.data());
  shmem_sum_reduce(SHMEM_TEAM_WORLD, number, number, 1);
  EXPECT_THAT(parts.values(), testing::ElementsAre(ones, -ones));
}

TEST(reductions, take_std_complex) {
  static std::complex<double> number;
  static std::complex<double> work[SHMEM_REDUCE_MIN_WRKDATA_SIZE];
  static long sync[SHMEM_REDUCE_SYNC_SIZE];
  number = {1, -2};
  shmem_complexd_sum_to_all(&number, &number, 1, 0, 0, pes(), work, sync);
  EXPECT_EQ(number, std::complex<double>(pes(), -2 * pes()));
  static std::complex<float> turn;
  turn = {0, 1};
  shmem_prod_reduce(SHMEM_TEAM_WORLD, &turn, &turn, 1);
  const std::complex<float> powers[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
  EXPECT_EQ(turn, powers[pes() % 4]);
}

TEST(reductions, round_a_long_double_sum_once) {
  // Half a unit in the last place would round to even, but for the third PE's term.
  const long double unit = std::numeric_limits<long double>::epsilon();
  const std::vector terms{1.0L, unit / 2, 1e-4000L};
  const symmetric<long double> sum(std::vector{me() < 3 ? terms.at(std::size_t(me())) : 0});
  shmem_sum_reduce(SHMEM_TEAM_WORLD, sum.data(), sum.data(), 1);
  EXPECT_EQ(sum[0], pes() >= 3 ? 1 + unit : 1);
}

TEST(reductions, have_the_library_s_special_values) {
  const double nan = std::numeric_limits<double>::quiet_NaN();
  const symmetric<double> source(std::vector{-0.0, me() == 0 ? 0.0 : -0.0, me() == 0 ? nan : 1});
  const symmetric<double> dest(3);
  for (const reduce_call<double> reduce : {shmem_double_sum_reduce, shmem_double_max_reduce}) {
    reduce(SHMEM_TEAM_WORLD, dest.data(), source.data(), 3);
    EXPECT_TRUE(same_bits(dest[0], -0.0));
    EXPECT_TRUE(same_bits(dest[1], 0.0));
    EXPECT_TRUE(same_bits(dest[2], nan));
  }
}

TEST(active_sets, of_even_and_of_odd_pes_work_at_once) {
  static long sync[SHMEM_SYNC_SIZE];
  static long work[SHMEM_REDUCE_MIN_WRKDATA_SIZE];
  const int first = me() % 2;
  const int size = (pes() - first + 1) / 2;
  const symmetric<long> source(marks_of(me(), 1));
  const symmetric<long> dest(2);
  shmem_broadcast64(dest.data(), source.data(), 1, size - 1, first, 1, size, sync);
  shmem_barrier(first, 1, size, sync);
  shmem_long_sum_to_all(&dest[1], source.data(), 1, first, 1, size, work, sync);
  const int root = first + 2 * (size - 1);
  // This broadcast leaves the root's dest alone.
  EXPECT_THAT(dest.values(),
              testing::ElementsAre(me() == root ? 0 : root + 1, size * (first + root + 2) / 2));
}

TEST(collectives, mix_with_those_of_tally_s_world) {
  const team all = world();
  EXPECT_EQ(all.rank(), me());
  const std::vector<double> one{1};
  EXPECT_EQ(sum(across(all, cpu{}), one), pes());
}

}  // namespace
}  // namespace tally::test
