// This translation unit's copy of the state, and the checks of a kernel's arguments against it.
#ifndef TALLY_SHMEM_GPU_CHECKS_CUH
#define TALLY_SHMEM_GPU_CHECKS_CUH

#include <stdio.h>

#include "host.h"
#include "memory.cuh"

// NOLINTBEGIN(modernize-*): it is C++11
namespace tally_shmem {
namespace gpu {

// With one for each translation unit, nothing needs relocatable device code.
static __constant__ state here;

static inline cudaError_t find_here(void** address) {
  const cudaError_t status = cudaGetSymbolAddress(address, here);
  if (status != cudaSuccess) static_cast<void>(cudaGetLastError());
  return status;
}

struct copy_owner {
  copy_finder find;

  explicit copy_owner(copy_finder finder) noexcept : find(finder) { add_copy(find); }
  ~copy_owner() { remove_copy(find); }
};
static const copy_owner owner_of_here(find_here);

// In nanoseconds.
TALLY_SHMEM_DEVICE word now() {
  word time = 0;  // NOLINT(misc-const-correctness): asm writes it
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

TALLY_SHMEM_DEVICE void copy_name(char* to, const char* name) {
#pragma unroll 1
  for (size_t k = 0; k + 1 < name_bytes && (k == 0 || name[k - 1] != '\0'); ++k) to[k] = name[k];
}

// Has the host say why, and end the job. A trap would let the program see a CUDA error first, and
// blame that.
TALLY_SHMEM_APART void report(const char* name, fault what, const char* argument, int64_t value,
                              uint64_t limit) {
  if (here.desk == nullptr) {
    printf(
        "tally: a kernel called %s before nvshmem_init and the first nvshmem_malloc, after "
        "nvshmem_finalize, or on a GPU that is not its PE's\n",
        name);
    __trap();
    return;
  }
  if (atomicExch(&here.books->has_failed, 1) == 0) {
    fault_report& out = here.desk->failure;
    copy_name(out.call, name);
    copy_name(out.argument, argument);
    out.value = value;
    out.limit = limit;
    __threadfence_system();
    publish(out.what, what);
  }
  constexpr word ten_seconds = 10000000000;
  for (const word start = now(); now() - start < ten_seconds;) __nanosleep(1000000);
  __trap();
}

[[noreturn]] TALLY_SHMEM_DEVICE void refuse(const char* name, fault what, const char* argument,
                                            int64_t value, uint64_t limit = 0) {
  report(name, what, argument, value, limit);
  __builtin_unreachable();
}

TALLY_SHMEM_DEVICE int64_t number_of(const void* address) {
  return reinterpret_cast<intptr_t>(address);
}

TALLY_SHMEM_DEVICE void require_running(const char* name) {
  if (here.pes == 0) refuse(name, fault::none, "", 0);
}

TALLY_SHMEM_DEVICE void require_pe(const char* name, int pe) {
  if (pe < 0 || pe >= here.pes) refuse(name, fault::bad_pe, "pe", pe, static_cast<word>(here.pes));
}

TALLY_SHMEM_DEVICE void require_pointer(const char* name, const char* argument,
                                        const void* address) {
  if (address == nullptr) refuse(name, fault::null_pointer, argument, 0);
}

// With no bytes, any address will do.
TALLY_SHMEM_DEVICE void require_symmetric(const char* name, const char* argument,
                                          const void* address, size_t bytes) {
  if (bytes == 0 || here.holds(address, bytes)) return;
  refuse(name, fault::outside_heap, argument, number_of(address), bytes);
}

TALLY_SHMEM_DEVICE void require_aligned(const char* name, const char* argument, const void* address,
                                        size_t width) {
  if ((reinterpret_cast<uintptr_t>(address) & (width - 1)) == 0) return;
  refuse(name, fault::misaligned, argument, number_of(address), width);
}

TALLY_SHMEM_DEVICE void require_words(const char* name, const char* argument, const void* address,
                                      size_t count, size_t width) {
  require_symmetric(name, argument, address, extent_of(count, 1, width));
  if (count != 0) require_aligned(name, argument, address, width);
}

TALLY_SHMEM_DEVICE void require_strides(const char* name, ptrdiff_t dst, ptrdiff_t sst) {
  if (dst < 1) refuse(name, fault::bad_stride, "dst", dst);
  if (sst < 1) refuse(name, fault::bad_stride, "sst", sst);
}

TALLY_SHMEM_DEVICE team_record& team_for(const char* name, int team,
                                         const char* argument = "team") {
  if (team < 0 || team >= most_teams || here.pes == 0 || here.books->teams[team].size == 0) {
    refuse(name, fault::bad_team, argument, team);
  }
  return here.books->teams[team];
}

TALLY_SHMEM_DEVICE int member(int team, int rank) { return here.members[team * here.pes + rank]; }

// Both of these are for a PE that is mapped.
TALLY_SHMEM_DEVICE char* on_peer(const void* address, int pe) {
  // NOLINTNEXTLINE(clang-analyzer-core.NullPointerArithm): callers have found it in the heap
  return static_cast<char*>(const_cast<void*>(address)) + here.peers[pe].distance;
}

TALLY_SHMEM_DEVICE char* on_close_peer(const void* address, int pe) {
  char* const there =
      static_cast<char*>(const_cast<void*>(address)) + (pe - here.pe) * here.spacing;
  __builtin_assume(__isGlobal(there) != 0);
  return there;
}

TALLY_SHMEM_DEVICE bool is_close(int pe, uint32_t count) {
  return static_cast<uint32_t>(pe) - static_cast<uint32_t>(here.first_close) < count;
}

}  // namespace gpu
}  // namespace tally_shmem
// NOLINTEND(modernize-*)

#endif
