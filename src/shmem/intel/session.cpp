#include "shmem/intel/session.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <bit>

#include "shmem/intel/workers.hpp"
#include "team/world.hpp"

namespace tally::detail::shmem {
namespace {

numbered_teams* all_teams = nullptr;
int depth = 0;
const char* why_not_running = "before ishmem_init";
// It stays mapped, so that a kernel that comes too late gets a message.
intel::page* page = nullptr;

intel::page* map_page() {
  void* const wanted = std::bit_cast<void*>(intel::page_address);
  constexpr int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE;
  if (mmap(wanted, sizeof(intel::page), PROT_READ | PROT_WRITE, flags, -1, 0) != wanted) {
    throw_system_error(fmt::format("map the page for SYCL kernels at {}", wanted));
  }
  return static_cast<intel::page*>(wanted);
}

void describe_job() {
  if (page == nullptr || !is_ishmem_running()) return;
  const job& pes = running->pes;
  page->heap = std::bit_cast<std::uint64_t>(running->memory.heap().start);
  page->pe = pes.pe();
  page->pes = pes.size();
  page->spans_machines = pes.spans_machines();
  page->heaps = std::bit_cast<std::uint64_t>(running->memory.starts().data());
  std::atomic_ref(page->heap_size) = running->memory.heap().size;
}

}  // namespace

bool is_ishmem_running() { return all_teams != nullptr && running != nullptr; }

ishmem_call::ishmem_call(tally_shmem::origin from, std::uint64_t kind)
    : entry_(static_cast<std::uint8_t>(from.width), {from.name, kind}), teams_(all_teams) {
  if (is_ishmem_running()) return;
  fail_here(fmt::format("{} was called {}", from.name,
                        all_teams != nullptr ? when_not_running() : why_not_running));
}

void finalize_ishmem(const char* name) {
  if (!is_ishmem_running() || is_exiting()) return;
  if (--depth == 0) {
    if (page != nullptr) std::atomic_ref(page->heap_size) = 0;
    delete std::exchange(all_teams, nullptr);
    why_not_running = "after ishmem_finalize";
  }
  finalize(name);
}

}  // namespace tally::detail::shmem

namespace tally_shmem::intel {

namespace shmem = tally::detail::shmem;
using tally::detail::fail_here;

// Kernels and queues make their calls from threads of their own, so any thread may make any call.
int start(const char* name, const start_options& options) try {
  const auto [thread_level, comm, with_openshmem] = options;
  if (thread_level < SHMEM_THREAD_SINGLE || thread_level > SHMEM_THREAD_MULTIPLE) {
    throw std::invalid_argument(
        fmt::format("requested = {} is none of the ISHMEM_THREAD_ constants", thread_level));
  }
  if (comm != nullptr) tally::detail::take_world_from(comm);
  shmem::start(name, SHMEM_THREAD_MULTIPLE,
               with_openshmem ? shmem::variables::symmetric : shmem::variables::own);
  if (shmem::depth++ == 0) {
    shmem::all_teams = new shmem::numbered_teams(tally::detail::call_name("ishmem").hash);
  }
  shmem::describe_job();
  return shmem::running->thread_level;
} catch (const std::exception& error) {
  fail_here(fmt::format("{}: {}", name, error.what()));
}

void admit_kernels() noexcept try {
  if (shmem::page != nullptr) return;
  // Calls on queues are host tasks, and DPC++ would run one at a time, though one may wait for
  // another.
  setenv("SYCL_QUEUE_THREAD_POOL_SIZE", "16", 0);  // NOLINT(concurrency-mt-unsafe): before main
  shmem::page = shmem::map_page();
  shmem::start_workers(*shmem::page);
  shmem::describe_job();
} catch (const std::exception& error) {
  fail_here(error.what());
}

void refuse_device(const char* name, const char* device) {
  if (device == nullptr) {
    fail_here(
        fmt::format("{}: SYCL finds no device: install a runtime for the CPU, such as "
                    "intel-opencl-rt, and check ONEAPI_DEVICE_SELECTOR",
                    name));
  }
  fail_here(
      fmt::format("{}: the SYCL device '{}' cannot reach the symmetric heap, which is host "
                  "memory: use a CPU device, with ONEAPI_DEVICE_SELECTOR='*:cpu'",
                  name, device));
}

}  // namespace tally_shmem::intel
