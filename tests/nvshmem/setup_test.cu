#include <thread>

#include "nvshmem/places.cuh"

namespace tally::test {
namespace {

using testing::Each;
using testing::ElementsAre;

TEST(heap, grows_and_keeps_what_it_holds) {
  const symmetric<long> early(marks_of(me(), 10));
  constexpr std::size_t count = 40'000'000;
  const symmetric<long> large(count);
  nvshmem_long_put(large.data() + count - 10, early.data(), 10, next());
  nvshmem_barrier_all();
  std::vector<long> tail(10);
  nvshmem_long_get(tail.data(), large.data() + count - 10, 10, me());
  EXPECT_EQ(tail, marks_of(previous(), 10));
}

TEST(heap, aligns_clears_and_refuses) {
  {
    const symmetric<long> dirty(marks_of(me(), 1000));
  }
  const symmetric<long> clean(1000);
  EXPECT_THAT(clean.values(), Each(0));
  void* const aligned = nvshmem_align(1 << 20, 8);
  EXPECT_NE(aligned, nullptr);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(aligned) % (1 << 20), 0U);
  nvshmem_free(aligned);
  EXPECT_EQ(nvshmem_malloc(0), nullptr);
  EXPECT_EQ(nvshmem_malloc(SIZE_MAX), nullptr);
  EXPECT_EQ(nvshmem_calloc(std::size_t{1} << 61, 8), nullptr);
}

struct each_query {
  __host__ __device__ void operator()(nvshmem_team_t odd, long* out) const {
    out[0] = nvshmem_my_pe();
    out[1] = nvshmem_team_n_pes(NVSHMEM_TEAM_WORLD);
    out[2] = nvshmem_team_my_pe(odd);
    out[3] = nvshmem_team_n_pes(odd);
    out[4] = nvshmem_team_translate_pe(odd, 0, NVSHMEM_TEAM_WORLD);
    out[5] = nvshmem_team_translate_pe(NVSHMEM_TEAM_WORLD, 0, odd);
    out[6] = nvshmem_team_translate_pe(NVSHMEM_TEAM_WORLD, nvshmem_my_pe(), NVSHMEMX_TEAM_NODE) -
             nvshmem_team_my_pe(NVSHMEM_TEAM_SHARED);
  }
};

TEST(teams, answer_the_host_and_a_kernel_alike) {
  nvshmem_team_t odd = NVSHMEM_TEAM_WORLD;
  const int status =
      nvshmem_team_split_strided(NVSHMEM_TEAM_WORLD, 1, 2, pes() / 2, nullptr, 0, &odd);
  EXPECT_EQ(status == 0, pes() > 1);
  const bool is_in = me() % 2 == 1;
  for (const place where : {place::host, place::thread}) {
    const results out(7);
    run<each_query>(where, odd, out.data());
    EXPECT_THAT(out.values(), ElementsAre(me(), pes(), is_in ? me() / 2 : -1,
                                          is_in ? pes() / 2 : -1, is_in ? 1 : -1, -1, 0));
  }
  nvshmem_team_destroy(odd);
}

TEST(teams, run_out_on_all_pes_together) {
  std::vector<nvshmem_team_t> made(1);
  while (nvshmem_team_split_strided(NVSHMEM_TEAM_WORLD, 0, 1, 1, nullptr, 0, &made.back()) == 0) {
    made.emplace_back();
  }
  EXPECT_EQ(made.size(), 125U);
  for (const nvshmem_team_t team : made) nvshmem_team_destroy(team);
}

__global__ void store_directly(int* word, int to, long* out) {
  auto* const there = static_cast<int*>(nvshmem_ptr(word, to));
  if (there != nullptr) *there = nvshmem_my_pe() + 1;
  out[0] = reinterpret_cast<long>(there);
  out[1] = reinterpret_cast<long>(nvshmem_ptr(out, to));
}

TEST(pointers, reach_exactly_the_pes_of_this_machine) {
  const auto is_near = [](int pe) {
    return nvshmem_team_translate_pe(NVSHMEM_TEAM_WORLD, pe, NVSHMEM_TEAM_SHARED) >= 0;
  };
  const symmetric<int> word;
  const results out(2);
  store_directly<<<1, 1>>>(word.data(), next(), out.data());
  finish();
  nvshmem_barrier_all();
  const void* const there = nvshmem_ptr(word.data(), next());
  EXPECT_EQ(there != nullptr, is_near(next()));
  EXPECT_THAT(out.values(), ElementsAre(reinterpret_cast<long>(there), 0));
  EXPECT_THAT(word.values(), ElementsAre(is_near(previous()) ? previous() + 1 : 0));
}

TEST(host_threads, make_calls_at_once) {
  const symmetric<int> counter;
  {
    const std::jthread waiting([&] { nvshmem_int_wait_until(counter.data(), NVSHMEM_CMP_EQ, 20); });
    const auto add = [&] {
      for (int k = 0; k < 10; ++k) nvshmem_int_atomic_inc(counter.data(), next());
    };
    const std::jthread adding(add);
    add();
  }
  EXPECT_THAT(counter.values(), ElementsAre(20));
}

__global__ void wait_for_host(int* word) { nvshmem_int_wait_until(word, NVSHMEM_CMP_NE, 0); }

TEST(host_barriers, do_not_wait_for_a_kernel_that_waits_for_them) {
  const symmetric<int> word;
  wait_for_host<<<1, 1>>>(word.data());
  nvshmem_barrier_all();
  nvshmem_int_p(word.data(), 1, next());
  finish();
  EXPECT_THAT(word.values(), ElementsAre(1));
}

}  // namespace
}  // namespace tally::test
