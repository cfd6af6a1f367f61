// The typed calls of ishmem.h and ishmemx.h: which exist, and how each runs its command.
#ifndef TALLY_SHMEM_INTEL_CALLS_H
#define TALLY_SHMEM_INTEL_CALLS_H

#include "../builders.h"
#include "host.h"

#ifdef SYCL_LANGUAGE_VERSION
#include <mutex>
#include <optional>
#include <unordered_map>

#include "kernel.h"
#endif

namespace tally_shmem::intel {

template <class Command>
TALLY_SHMEM_INLINE uint64_t run_here(const Command& command) {
#ifdef __SYCL_DEVICE_ONLY__
  return run(command);
#else
  return execute(command);
#endif
}

TALLY_SHMEM_INLINE uint64_t ask(const char* name, query::kind what, int number = 0, int team = 0,
                                int other_team = 0, const void* address = nullptr) {
  return run_here(query{{name, 1}, what, number, team, other_team, address});
}

// The heap is host memory, which only a CPU's kernels can reach.
template <class Device>
void require_cpu(const char* name, const Device& device, const char* device_name) {
  if (!device.is_cpu()) refuse_device(name, device_name);
}

#ifdef SYCL_LANGUAGE_VERSION
inline void require_cpu(const char* name, const sycl::device& device) {
  require_cpu(name, device, device.get_info<sycl::info::device::name>().c_str());
}

// Before main, so that a kernel that comes too early gets a message.
inline const bool has_kernels = (admit_kernels(), true);

// SYCL prefers any other device to a CPU, so if the default is a CPU, all are.
// It looks before MPI starts, which may load another OpenCL library than DPC++'s own.
static inline int start_here(const char* name, const start_options& options) {
  std::optional<sycl::device> device;
  try {
    device.emplace(sycl::default_selector_v);
  } catch (const sycl::exception&) {
    device.reset();
  }
  const int level = start(name, options);
  if (!device) refuse_device(name, nullptr);
  require_cpu(name, *device);
  return level;
}

// The last call on each queue. They keep their order, even on a queue that promises none.
struct queue_tails {
  std::mutex mutex;
  std::unordered_map<sycl::queue, sycl::event> events;
};

inline queue_tails& tails() {
  static auto* const only = new queue_tails;  // SYCL's runtime may end before a static would
  return *only;
}

template <class Command, class Result>
sycl::event enqueue(const Command& command, Result* ret, sycl::queue queue,
                    const std::vector<sycl::event>& deps) {
  require_cpu(command.in.name, queue.get_device());
  const std::scoped_lock<std::mutex> lock(tails().mutex);
  auto& events = tails().events;
  for (auto each = events.begin(); each != events.end();) {
    const auto status =
        each->second.template get_info<sycl::info::event::command_execution_status>();
    each = status == sycl::info::event_command_status::complete ? events.erase(each) : ++each;
  }
  sycl::event& last = events[queue];
  last = queue.submit([&](sycl::handler& task) {
    task.depends_on(deps);
    task.depends_on(last);
    task.host_task([command, ret] {
      const uint64_t result = execute(command);
      if (ret != nullptr) *ret = from_bits<Result>(result);
    });
  });
  return last;
}
#else
static inline int start_here(const char* name, const start_options& options) {
  return start(name, options);
}
#endif

}  // namespace tally_shmem::intel

// clang-format off
#define TALLY_ISHMEM_SCANS(F, T, N)                                                             \
  F(sizeof(T), int, N##_sum_inscan, _sum_inscan,                                                \
    (shmem_team_t team, T* dest, const T* source, size_t nelems), (team, dest, source, nelems)) \
  F(sizeof(T), int, N##_sum_exscan, _sum_exscan,                                                \
    (shmem_team_t team, T* dest, const T* source, size_t nelems), (team, dest, source, nelems))
#define TALLY_ISHMEM_TYPED_COLLECTIVES(F, T, N)                            \
  TALLY_SHMEM_COLLECTIVES(F, T, N) TALLY_SHMEM_ORDERED_REDUCTIONS(F, T, N) \
  TALLY_SHMEM_SUM_REDUCTIONS(F, T, N) TALLY_ISHMEM_SCANS(F, T, N)
#define TALLY_ISHMEM_WAITS(F, T, N) \
  TALLY_SHMEM_SINGLE_WAITS(F, T, N) TALLY_SHMEM_SET_WAITS_FOR(F, T, N, const T)

// A family for each of its types with F, and as templates on the type with G.
#define TALLY_ISHMEM_FAMILY(TYPES, FAMILY, F, G) TYPES(FAMILY, F) FAMILY(G, T, )

#define TALLY_ISHMEM_TRANSFERS_AND_WAITS(F, G)                                     \
  TALLY_ISHMEM_FAMILY(TALLY_SHMEM_KERNEL_TYPES, TALLY_SHMEM_ARRAY_TRANSFERS, F, G) \
  TALLY_SHMEM_SIZED_TRANSFERS(F)                                                   \
  TALLY_ISHMEM_FAMILY(TALLY_SHMEM_WAIT_TYPES, TALLY_ISHMEM_WAITS, F, G)            \
  F(8, uint64_t, _signal_wait_until, _signal_wait_until,                           \
    (uint64_t* sig_addr, int cmp, uint64_t cmp_value), (sig_addr, cmp, cmp_value))

#define TALLY_ISHMEM_COLLECTIVES(F, G)                                                \
  TALLY_ISHMEM_FAMILY(TALLY_SHMEM_KERNEL_TYPES, TALLY_ISHMEM_TYPED_COLLECTIVES, F, G) \
  TALLY_ISHMEM_FAMILY(TALLY_SHMEM_MASK_TYPES, TALLY_SHMEM_MASK_REDUCTIONS, F, G)      \
  TALLY_SHMEM_MASK_REDUCTIONS(F, signed char, _schar) TALLY_SHMEM_BYTE_COLLECTIVES(F)

// Each collective has a form for a team, and one for the world.
#define TALLY_ISHMEM_BOTH_FORMS(F, bytes, result, name, op, parameters, arguments)         \
  F(bytes, result, name, op, (ishmem_team_t team, TALLY_SHMEM_REST parameters), arguments) \
  F(bytes, result, name, op, (TALLY_SHMEM_REST parameters),                                \
    (ISHMEM_TEAM_WORLD, TALLY_SHMEM_REST arguments))
// clang-format on

#endif
