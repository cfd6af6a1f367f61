// Jobs that go wrong, each in the way that the argument names. nvshmem_endings_test.py runs them.
#include <nvshmem.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <functional>
#include <map>
#include <string>

namespace {

__global__ void put(int* dest, int pe) { nvshmem_int_p(dest, 1, pe); }
__global__ void get_block(int* dest, const int* source, std::size_t count) {
  nvshmemx_int_get_block(dest, source, count, 0);
}
__global__ void add(long* dest) { nvshmem_long_atomic_add(dest, 1, 0); }
__global__ void wait_for(int* word, int cmp) { nvshmem_int_wait_until(word, cmp, 1); }
__global__ void barrier(nvshmem_team_t team) { nvshmemx_barrier_block(team); }
__global__ void sum(int* words, std::size_t count) {
  nvshmem_int_sum_reduce(NVSHMEM_TEAM_WORLD, words, words, count);
}
__global__ void poll(int* word) {
  while (nvshmem_int_atomic_fetch(word, 0) == 0) __nanosleep(1000);
}
__global__ void end_job() { nvshmem_global_exit(7); }

// PE 0 goes, once the others have started to wait for it.
void wait_for_leaver(void (*leave)(), const std::function<void()>& wait) {
  if (nvshmem_my_pe() == 0) {
    usleep(300'000);
    leave();
  }
  wait();
}

void leave_quietly() { std::exit(0); }  // NOLINT(concurrency-mt-unsafe): the scene's point
void crash() { (void)std::raise(SIGKILL); }

// The atomic is the first call that launches a kernel.
void answer_a_held_stream(std::uint64_t* signal) {
  nvshmemx_signal_wait_until_on_stream(signal, NVSHMEM_CMP_GE, 1, nullptr);
  nvshmem_uint64_atomic_inc(signal, (nvshmem_my_pe() + 1) % nvshmem_n_pes());
}

void allocate_until_full(std::size_t size) {
  int blocks = 0;
  while (nvshmem_malloc(size) != nullptr) ++blocks;
  std::printf("%d blocks, then %s\n", blocks,
              nvshmem_malloc(8) != nullptr ? "a small one" : "none");
}

}  // namespace

int main(int /*argc*/, char** argv) {
  const std::string scene = argv[1];
  if (scene == "early") nvshmem_barrier_all();
  nvshmem_init();
  int* const words = static_cast<int*>(nvshmem_calloc(4, sizeof(int)));
  int* own = nullptr;
  if (cudaMalloc(&own, 16) != cudaSuccess) return 2;
  const int me = nvshmem_my_pe();
  const auto wait_in_kernel = [&] { wait_for<<<64, 256>>>(words, NVSHMEM_CMP_EQ); };
  const std::map<std::string, std::function<void()>> by_last_pe = {
      {"pe", [&] { put<<<8, 256>>>(words, nvshmem_n_pes()); }},
      {"address", [&] { put<<<1, 1>>>(own, 0); }},
      {"length", [&] { get_block<<<1, 64>>>(own, words, 1 << 30); }},
      {"alignment", [&] { add<<<1, 1>>>(reinterpret_cast<long*>(words + 1)); }},
      {"comparison", [&] { wait_for<<<1, 1>>>(words, 77); }},
      {"team", [&] { barrier<<<1, 32>>>(9); }},
      {"host_pe", [&] { nvshmem_int_put(words, words, 1, -1); }},
      {"stream_address", [&] { nvshmemx_int_get_on_stream(words, own, 1, 0, nullptr); }},
      {"free", [&] { nvshmem_free(own); }},
      {"global_exit", [&] { end_job<<<1, 1>>>(); }},
      {"failure_while_waiting", [&] {
         wait_in_kernel();
         std::exit(3);  // NOLINT(concurrency-mt-unsafe): the scene's point
       }}};
  const std::map<std::string, std::function<void()>> by_all = {
      {"nothing", [] {}},
      {"counts", [&] { sum<<<1, 1>>>(words, static_cast<std::size_t>(me) + 1); }},
      {"root", [&] { nvshmem_int_broadcast(NVSHMEM_TEAM_WORLD, words, words, 1, 5); }},
      {"host_sum", [&] { nvshmem_int_sum_reduce(NVSHMEM_TEAM_WORLD, words, own, 1); }},
      {"exit", [&] { wait_for_leaver(leave_quietly, wait_in_kernel); }},
      {"crash", [&] { wait_for_leaver(crash, wait_in_kernel); }},
      {"exit_barrier",
       [] { wait_for_leaver(leave_quietly, [] { barrier<<<1, 32>>>(NVSHMEM_TEAM_WORLD); }); }},
      {"exit_stream",
       [] { wait_for_leaver(leave_quietly, [] { nvshmemx_barrier_all_on_stream(nullptr); }); }},
      {"exit_polled", [&] { wait_for_leaver(leave_quietly, [&] { poll<<<1, 1>>>(words); }); }},
      {"own_memory",
       [&] {
         put<<<1, 1>>>(own, me);
         if (cudaDeviceSynchronize() == cudaSuccess) std::printf("%d\n", nvshmem_int_g(own, me));
       }},
      {"first_kernel", [&] { answer_a_held_stream(reinterpret_cast<std::uint64_t*>(words)); }},
      {"deadlock", wait_in_kernel},
      {"full_heap", [] { allocate_until_full(20 << 20); }},
      {"full_gpu",
       [] {
         std::size_t unused = 0;
         std::size_t all = 0;
         if (cudaMemGetInfo(&unused, &all) == cudaSuccess) allocate_until_full(all / 5 * 3);
       }},
      {"again",
       [] {
         nvshmem_finalize();
         nvshmem_init();
         sum<<<1, 1>>>(static_cast<int*>(nvshmem_calloc(1, sizeof(int))), 1);
       }},
      {"late",
       [&] {
         nvshmem_finalize();
         put<<<1, 1>>>(words, 0);
       }},
      {"reset", [] { (void)cudaDeviceReset(); }}};
  if (by_all.contains(scene)) {
    by_all.at(scene)();
  } else if (me == nvshmem_n_pes() - 1) {
    by_last_pe.at(scene)();
  }
  if (cudaDeviceSynchronize() != cudaSuccess) return 2;
  nvshmem_finalize();
}
