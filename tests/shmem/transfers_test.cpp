#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>

#include "shmem/pes.hpp"

namespace tally::test {
namespace {

template <class T>
void expect_round_trips(std::size_t count) {
  const symmetric<T> box(count + 1);
  std::vector<T> mine = marks_of<T>(me(), count);
  shmem_put(box.data(), mine.data(), count, next());
  std::ranges::fill(mine, T{});  // the source is free at once
  shmem_barrier_all();
  std::vector<T> expected = marks_of<T>(previous(), count);
  expected.push_back(0);
  EXPECT_TRUE(box.values() == expected) << count;
  shmem_get(mine.data(), box.data(), count, next());
  EXPECT_TRUE(mine == marks_of<T>(me(), count)) << count;
}

TEST(transfers, put_and_get_each_width_at_each_size) {
  for (const std::size_t count : counts) {
    expect_round_trips<unsigned char>(count);
    expect_round_trips<short>(count);
    expect_round_trips<float>(count);
    expect_round_trips<long>(count);
    expect_round_trips<long double>(count);
  }
}

TEST(transfers, single_values_keep_their_sign_and_their_neighbours) {
  const symmetric<signed char> narrow(3);
  const symmetric<double> real;
  const symmetric<long double> wide;
  shmem_p(&narrow[1], static_cast<signed char>(-me() - 1), next());
  shmem_p(real.data(), me() - 0.5, next());
  shmem_p(wide.data(), 1 / (me() + 3.0L), next());
  shmem_barrier_all();
  EXPECT_THAT(narrow.values(), testing::ElementsAre(0, -previous() - 1, 0));
  EXPECT_EQ(shmem_g(&narrow[1], next()), -me() - 1);
  EXPECT_EQ(shmem_g(real.data(), next()), me() - 0.5);
  EXPECT_EQ(shmem_g(wide.data(), next()), 1 / (me() + 3.0L));
}

TEST(transfers, sized_calls_count_their_own_elements) {
  const symmetric<unsigned char> box(40);
  const std::vector<unsigned char> ones(40, 1);
  for (const auto& [put, bytes] :
       {std::pair{&shmem_put8, 2}, std::pair{&shmem_put16, 4}, std::pair{&shmem_put32, 8},
        std::pair{&shmem_put64, 16}, std::pair{&shmem_put128, 32}}) {
    put(box.data(), ones.data(), 2, next());
    shmem_barrier_all();
    EXPECT_EQ(std::ranges::count(box.values(), 1), bytes);
    shmem_barrier_all();
  }
}

TEST(transfers, nothing_needs_no_address) {
  const symmetric<long> box(marks_of(me(), 1));
  shmem_putmem(nullptr, nullptr, 0, next());
  shmem_getmem(nullptr, nullptr, 0, next());
  shmem_long_iput(box.data(), nullptr, 2, 3, 0, next());
  shmem_barrier_all();
  EXPECT_EQ(box.values(), marks_of(me(), 1));
}

TEST(transfers, strides_may_differ_and_run_backwards) {
  for (const std::size_t count : counts) {
    const symmetric<long> box(3 * count);
    const std::vector<long> mine = marks_of(me(), 2 * count);
    shmem_iput(box.data(), mine.data(), 3, 2, count, next());
    shmem_barrier_all();
    const std::vector<long> theirs = marks_of(previous(), 2 * count);
    std::vector<long> spread(3 * count);
    std::vector<long> reversed(count);
    for (std::size_t k = 0; k < count; ++k) {
      spread[3 * k] = theirs[2 * k];
      reversed[count - 1 - k] = mine[2 * k];
    }
    EXPECT_TRUE(box.values() == spread) << count;
    std::vector<long> back(count);
    shmem_iget(back.data(), &box[3 * (count - 1)], 1, -3, count, next());
    EXPECT_TRUE(back == reversed) << count;
  }
}

TEST(transfers, quiet_completes_thousands_of_non_blocking_calls) {
  constexpr std::size_t count = 5000;
  const symmetric<long> box(count);
  const std::vector<long> mine = marks_of(me(), count);
  std::vector<long> back(count);
  for (std::size_t k = 0; k < count; ++k) shmem_put_nbi(&box[k], &mine[k], 1, next());
  shmem_quiet();
  for (std::size_t k = 0; k < count; ++k) shmem_get_nbi(&back[k], &box[k], 1, next());
  shmem_quiet();
  EXPECT_TRUE(back == mine);
}

TEST(transfers, a_fence_or_a_signal_comes_after_the_data) {
  for (const std::size_t count : counts) {
    const symmetric<long> fenced(count);
    const symmetric<long> signalled(count);
    const symmetric<std::uint64_t> flags(2);
    const std::vector<long> mine = marks_of(me(), count);
    shmem_put_nbi(fenced.data(), mine.data(), count, next());
    shmem_fence();
    shmem_atomic_set(flags.data(), 1, next());
    shmem_wait_until(flags.data(), SHMEM_CMP_EQ, 1);
    EXPECT_TRUE(fenced.values() == marks_of(previous(), count)) << count;

    shmem_put_signal(signalled.data(), mine.data(), 0, &flags[1], 5, SHMEM_SIGNAL_SET, next());
    shmem_fence();
    shmem_put_signal_nbi(signalled.data(), mine.data(), count, &flags[1], 2, SHMEM_SIGNAL_ADD,
                         next());
    EXPECT_EQ(shmem_signal_wait_until(&flags[1], SHMEM_CMP_GT, 5), 7U);
    EXPECT_EQ(shmem_signal_fetch(&flags[1]), 7U);
    EXPECT_TRUE(signalled.values() == marks_of(previous(), count)) << count;
    shmem_quiet();
  }
}

long with_value[2] = {11, 12};
std::array<long, 1 << 20> without_value;
constexpr long constant[2] = {21, 22};

TEST(statics, are_symmetric_and_keep_their_values) {
  static long local = 13;  // NOLINT(misc-const-correctness): a constant would lie elsewhere
  EXPECT_EQ(shmem_g(&with_value[1], next()), 12);
  EXPECT_EQ(shmem_g(&local, next()), 13);
  EXPECT_EQ(shmem_g(&constant[1], next()), 22);
  EXPECT_EQ(shmem_g(&without_value.back(), next()), 0);
  shmem_p(&with_value[0], me(), next());
  shmem_p(&without_value[77'777], me() + 1, next());
  shmem_barrier_all();
  EXPECT_EQ(with_value[0], previous());
  EXPECT_EQ(without_value[77'777], previous() + 1);
}

TEST(statics, of_a_forked_child_are_its_own) {
  static volatile long value = 0;
  value = 1;
  const pid_t child = fork();
  if (child == 0) {
    const long inherited = value;
    value = 2;
    _exit(inherited == 1 ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(value, 1);
}

TEST(pointers, reach_the_pes_of_this_machine_and_no_others) {
  static long fixed = 0;
  fixed = me();
  const symmetric<long> box(marks_of(me(), 1));
  long on_stack = 0;
  for (int pe = 0; pe < pes(); ++pe) {
    EXPECT_TRUE(shmem_pe_accessible(pe) && shmem_addr_accessible(box.data(), pe));
    EXPECT_FALSE(shmem_addr_accessible(&on_stack, pe));
    const auto* there = static_cast<long*>(shmem_ptr(box.data(), pe));
    const bool is_near = shmem_team_translate_pe(SHMEM_TEAM_WORLD, pe, SHMEM_TEAM_SHARED) >= 0;
    EXPECT_EQ(there != nullptr, is_near);
    if (there == nullptr) continue;
    EXPECT_EQ(*there, pe + 1);
    EXPECT_EQ(*static_cast<long*>(shmem_ptr(&fixed, pe)), pe);
  }
  EXPECT_EQ(shmem_ptr(&fixed, me()), &fixed);
  EXPECT_FALSE(shmem_pe_accessible(pes()) || shmem_pe_accessible(-1));
}

// The target calls nothing until the last of these has come.
TEST(progress, needs_nothing_of_a_target_that_computes) {
  constexpr std::size_t count = 100'000;
  const symmetric<long> box(count);
  const symmetric<long> done;
  const int target = pes() - 1;
  if (me() == 0) {
    const std::vector<long> mine = marks_of(0, count);
    std::vector<long> back(count);
    shmem_put(box.data(), mine.data(), count, target);
    shmem_quiet();
    shmem_get(back.data(), box.data(), count, target);
    EXPECT_TRUE(back == mine);
    EXPECT_EQ(shmem_atomic_fetch_add(box.data(), 5, target), 1);
    shmem_p(done.data(), 1, target);
    shmem_quiet();
  }
  if (me() == target) {
    while (std::atomic_ref(done[0]) == 0) {
    }
    EXPECT_EQ(box[0], 6);
  }
}

}  // namespace
}  // namespace tally::test
