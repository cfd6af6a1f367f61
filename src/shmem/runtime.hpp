// What a PE holds for OpenSHMEM, and how that starts and ends.
#pragma once

#include "shmem/client.hpp"
#include "shmem/heap.hpp"
#include "shmem/server.hpp"
#include "shmem/teams.hpp"

namespace tally::detail::shmem {

// It is made by the first shmem_init and never destroyed, so memory stays readable to the end.
struct runtime {
  job& pes;
  symmetric_memory memory;
  team_registry teams;
  heap_blocks blocks;
  // Only in a job on several machines.
  std::unique_ptr<client> far;
  std::unique_ptr<server> host;
  int thread_level = SHMEM_THREAD_SERIALIZED;
  // Stops the threads that make calls for kernels.
  std::vector<void (*)()> before_leaving;

  explicit runtime(group& everyone);

  // Completes all this PE's puts, gets and atomics.
  void quiet(const char* name) const {
    if (far) far->quiet(name);
    std::atomic_thread_fence(std::memory_order_seq_cst);
  }

  void barrier(group& members, const call& what) const {
    // A neighbour that gets the barrier's message sees every store from before it.
    if (far) far->quiet(std::string(what.name.text).c_str());
    members.barrier(what);
  }
};

// Null outside shmem_init and shmem_finalize.
[[gnu::visibility("hidden")]] extern runtime* running;

// Null before the first shmem_init.
const runtime* ever_started();
// Whether the process is on its way out. Destructors may then still finalize, and free.
bool is_exiting();
// Why nothing is running, as in "before shmem_init".
const char* when_not_running();

// Only OpenSHMEM makes globals and statics symmetric. That moves their pages, from under any thread
// or GPU driver that is already using them.
enum class variables : std::uint8_t { symmetric, own };

// Pairs of these may nest, and follow each other.
void start(const char* name, int thread_level, variables rule = variables::symmetric);
void finalize(const char* name);

// For start_pes, whose programs never finalize.
void finalize_at_exit();
[[noreturn]] void end_job(int status);
// Without exit handlers, which would wait for the kernel that asked for it.
[[noreturn]] void end_job_for_kernel(int status);

}  // namespace tally::detail::shmem
