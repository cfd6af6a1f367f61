// Atomics, locks, and waiting for what they change.
#include <numeric>

#include "shmem/pes.hpp"

namespace tally::test {
namespace {

using testing::ElementsAre;

template <class T>
void expect_each_step() {
  const symmetric<T> box(3);
  T* const word = &box[1];
  std::vector<T> seen;
  shmem_atomic_set(word, 12, next());
  shmem_fence();
  seen.push_back(shmem_atomic_swap(word, 10, next()));
  seen.push_back(shmem_atomic_compare_swap(word, 9, 99, next()));
  seen.push_back(shmem_atomic_compare_swap(word, 10, 20, next()));
  seen.push_back(shmem_atomic_fetch_inc(word, next()));
  seen.push_back(shmem_atomic_fetch_add(word, static_cast<T>(-9), next()));
  seen.push_back(shmem_atomic_fetch_and(word, 0b0110, next()));
  seen.push_back(shmem_atomic_fetch_or(word, 0b1100, next()));
  seen.push_back(shmem_atomic_fetch_xor(word, 0b0101, next()));
  seen.push_back(shmem_atomic_fetch(word, next()));
  EXPECT_THAT(seen, ElementsAre(12, 10, 10, 20, 21, 12, 0b0100, 0b1100, 0b1001));
  T before = 0;
  shmem_atomic_swap_nbi(&before, word, static_cast<T>(-1), next());
  shmem_barrier_all();
  EXPECT_EQ(before, T{0b1001});
  EXPECT_THAT(box.values(), ElementsAre(0, static_cast<T>(-1), 0));
}

TEST(atomics, give_the_value_from_before) {
  expect_each_step<std::int32_t>();
  expect_each_step<std::uint64_t>();
}

TEST(atomics, pass_floating_point_values_unchanged) {
  const symmetric<float> box;
  EXPECT_EQ(shmem_atomic_swap(box.data(), -1.5F, next()), 0);
  EXPECT_EQ(shmem_atomic_fetch(box.data(), next()), -1.5F);
}

// PEs on the counter's machine race with those on others.
TEST(atomics, hand_out_each_ticket_once) {
  constexpr std::size_t each = 600;
  const auto all = each * static_cast<std::size_t>(pes());
  const symmetric<long> counter;
  const symmetric<long> mine(each);
  const symmetric<long> drawn(all);
  for (std::size_t k = 0; k < each; ++k) shmem_atomic_fetch_inc_nbi(&mine[k], counter.data(), 0);
  shmem_barrier_all();
  shmem_fcollect(SHMEM_TEAM_WORLD, drawn.data(), mine.data(), each);
  std::vector<long> expected(all);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_TRUE(std::ranges::is_permutation(drawn.values(), expected));
}

TEST(atomics, take_unsigned_types_under_their_deprecated_names) {
  const symmetric<unsigned> box;
  EXPECT_EQ(shmem_finc(box.data(), next()), 0U);
  EXPECT_EQ(shmem_fadd(box.data(), 3, next()), 1U);
  EXPECT_EQ(shmem_cswap(box.data(), 4, 9, next()), 4U);
  EXPECT_EQ(shmem_swap(box.data(), 2, next()), 9U);
  EXPECT_EQ(shmem_fetch(box.data(), next()), 2U);
}

TEST(locks, let_one_pe_in_at_a_time) {
  static long lock = 0;
  const symmetric<long> total;
  for (int round = 0; round < 30; ++round) {
    if (round % 2 == 0) {
      shmem_set_lock(&lock);
    } else {
      while (shmem_test_lock(&lock) != 0) {
      }
    }
    shmem_p(total.data(), shmem_g(total.data(), 0) + 1, 0);
    shmem_clear_lock(&lock);
  }
  shmem_barrier_all();
  EXPECT_EQ(shmem_g(total.data(), 0), 30L * pes());
  EXPECT_EQ(lock, 0);
}

TEST(locks, that_are_held_refuse_a_test) {
  const symmetric<long> lock;
  if (me() == 0) shmem_set_lock(lock.data());
  shmem_barrier_all();
  EXPECT_EQ(shmem_test_lock(lock.data()), 1);
  shmem_barrier_all();
  if (me() == 0) shmem_clear_lock(lock.data());
}

TEST(waits, compare_by_the_type_s_own_order) {
  const symmetric<int> low(std::vector{-1});
  const symmetric<unsigned> high(std::vector{~0U});
  const auto outcomes = [](auto* ivar, auto value) {
    std::string text;
    for (const int cmp :
         {SHMEM_CMP_EQ, SHMEM_CMP_NE, SHMEM_CMP_GT, SHMEM_CMP_GE, SHMEM_CMP_LT, SHMEM_CMP_LE}) {
      text += std::to_string(shmem_test(ivar, cmp, value));
    }
    return text;
  };
  EXPECT_EQ(outcomes(low.data(), 1), "010011");
  EXPECT_EQ(outcomes(high.data(), 1U), "011100");
  EXPECT_EQ(outcomes(low.data(), -1), "100101");
}

TEST(waits, leave_out_what_the_status_masks) {
  const symmetric<long> ivars(std::vector<long>{5, 0, 5, 7});
  const int status[] = {1, 1, 0, 0};
  const int none[] = {1, 1, 1, 1};
  long wanted[] = {5, 1, 6, 7};
  std::vector<std::size_t> found(4);
  EXPECT_EQ(shmem_test_all(ivars.data(), 4, nullptr, SHMEM_CMP_GT, 0), 0);
  EXPECT_EQ(shmem_test_all(ivars.data(), 4, status, SHMEM_CMP_GT, 0), 1);
  EXPECT_EQ(shmem_test_any(ivars.data(), 4, status, SHMEM_CMP_EQ, 0), SIZE_MAX);
  EXPECT_EQ(shmem_wait_until_any(ivars.data(), 4, status, SHMEM_CMP_EQ, 5), 2U);
  EXPECT_EQ(shmem_wait_until_any(ivars.data(), 4, none, SHMEM_CMP_EQ, 5), SIZE_MAX);
  EXPECT_EQ(shmem_wait_until_some(ivars.data(), 4, found.data(), none, SHMEM_CMP_EQ, 5), 0U);
  found.resize(
      shmem_wait_until_some_vector(ivars.data(), 4, found.data(), nullptr, SHMEM_CMP_EQ, wanted));
  EXPECT_THAT(found, ElementsAre(0, 3));
}

TEST(waits, for_any_pass_over_none_for_ever) {
  const symmetric<int> ivars(3);
  std::vector<int> chosen(3);
  for (int k = 0; k < 200; ++k) {
    chosen.at(shmem_wait_until_any(ivars.data(), 3, nullptr, SHMEM_CMP_EQ, 0)) = 1;
  }
  EXPECT_THAT(chosen, ElementsAre(1, 1, 1));
}

TEST(waits, end_when_every_pe_has_written) {
  const auto count = static_cast<std::size_t>(pes());
  const symmetric<int> flags(count);
  for (int pe = 0; pe < pes(); ++pe) shmem_atomic_inc(flags.data() + me(), pe);
  shmem_wait_until_all(flags.data(), count, nullptr, SHMEM_CMP_NE, 0);
  EXPECT_THAT(flags.values(), testing::Each(1));
}

}  // namespace
}  // namespace tally::test
