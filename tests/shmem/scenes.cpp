// Usage: shmem_scenes NAME. The last PE plays that scene, and most of them must end the job. The
// others wait for it in a barrier.
#include <shmem.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <string>
#include <thread>

namespace {

using namespace std::chrono_literals;
using scene = std::function<void()>;

long value;
long pair[2];
constexpr long constant = 1;

void await_nothing() { shmem_long_wait_until(&value, SHMEM_CMP_EQ, 1); }

// Says who it is, for a test that watches the process or kills it.
void idle() {
  std::printf("%d %d\n", shmem_my_pe(), getpid());
  std::fflush(stdout);
  if (shmem_my_pe() == shmem_n_pes() - 1) std::this_thread::sleep_for(1min);
}

void with_destroyed_context() {
  shmem_ctx_t ctx = SHMEM_CTX_INVALID;
  shmem_ctx_create(0, &ctx);
  shmem_ctx_destroy(ctx);
  shmem_ctx_long_p(ctx, &value, 1, 0);
}

// NOLINTBEGIN(concurrency-mt-unsafe): ending the process is the point
std::map<std::string, scene> of_the_last() {
  return {{"crash", [] { std::abort(); }},
          {"status", [] { std::exit(3); }},
          {"exit", [] { std::exit(0); }},
          {"quick_exit", [] { _exit(0); }},
          {"global_exit", [] { shmem_global_exit(7); }},
          {"global_exit_0", [] { shmem_global_exit(0); }},
          {"collective", [] { shmem_long_sum_reduce(SHMEM_TEAM_WORLD, &value, &value, 1); }},
          {"long_collective", [] { shmem_long_sum_reduce(SHMEM_TEAM_WORLD, pair, pair, 2); }},
          {"pe", [] { shmem_long_p(&value, 1, shmem_n_pes()); }},
          {"negative_pe", [] { shmem_long_atomic_inc(&value, -1); }},
          {"stack",
           [] {
             long local = 0;
             shmem_long_put(&local, &value, 1, 0);
           }},
          {"null", [] { shmem_getmem(&value, nullptr, 8, 0); }},
          {"constant", [] { shmem_long_p(const_cast<long*>(&constant), 2, 0); }},
          {"overrun", [] { shmem_long_put(&value, pair, 1UL << 40, 0); }},
          {"negative_count", [] { shmem_long_put(&value, pair, SIZE_MAX, 0); }},
          {"huge_count", [] { shmem_long_put(&value, pair, std::size_t{1} << 62, 0); }},
          {"unaligned",
           [] {
             shmem_long_atomic_inc(reinterpret_cast<long*>(reinterpret_cast<char*>(pair) + 4), 0);
           }},
          {"comparison", [] { shmem_long_wait_until(&value, 99, 0); }},
          {"root", [] { shmem_long_broadcast(SHMEM_TEAM_WORLD, &value, &value, 1, 99); }},
          {"free", [] { shmem_free(&value); }},
          {"lock", [] { shmem_clear_lock(&value); }},
          {"team", [] { shmem_team_sync(SHMEM_TEAM_INVALID); }},
          {"context", with_destroyed_context},
          {"deadlock", await_nothing},
          {"slow", [] { std::this_thread::sleep_for(1500ms); }}};
}
// NOLINTEND(concurrency-mt-unsafe)

std::map<std::string, scene> of_all() {
  return {
      {"idle", idle},
      {"sizes", [] { shmem_malloc(shmem_my_pe() == shmem_n_pes() - 1 ? 16 : 8); }},
      {"full", [] { std::puts(shmem_malloc(2 << 20) == nullptr ? "null" : "memory"); }},
      {"exit_before_put", [] { shmem_my_pe() == shmem_n_pes() - 1 ? _exit(0) : await_nothing(); }},
      {"after_finalize",
       [] {
         shmem_finalize();
         shmem_quiet();
       }},
      {"late_end", [] {}},
      {"nothing", [] {}}};
}

}  // namespace

int main(int argc, char** argv) {
  const std::string name = argc == 2 ? argv[1] : "";
  if (name == "before_init") shmem_long_p(&value, 1, 0);
  shmem_init();
  const bool is_last = shmem_my_pe() == shmem_n_pes() - 1;
  if (of_all().contains(name)) {
    of_all().at(name)();
  } else if (is_last) {
    std::printf(
        "at %.3f\n",
        std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count());
    of_the_last().at(name)();
  }
  shmem_barrier_all();
  shmem_finalize();
  if (name == "late_end" && is_last) std::this_thread::sleep_for(2s);
}
