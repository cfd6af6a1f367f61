// A failure as plain data, which a kernel can leave for the host to throw.
#pragma once

#include <tally/detail/core/bits.hpp>

namespace tally::detail {

enum class fault_kind : std::uint8_t { none, overflow, target, offset, falling_offset, bin };

struct fault {
  fault_kind kind = fault_kind::none;
  index_t position = 0;
  int128 value = 0;   // what stands at that position
  index_t limit = 0;  // the count that it exceeds, or the offset that it falls below
};

[[noreturn]] TALLY_API void throw_fault(const fault& what);

#ifdef __CUDACC__
// Writes to a record in host memory, unless that holds an earlier fault. Threads that report at
// once may differ only in the position.
__device__ inline void report(fault& record, const fault& what) {
  volatile fault_kind& kind = record.kind;
  if (kind != fault_kind::none) return;
  record.position = what.position;
  record.value = what.value;
  record.limit = what.limit;
  __threadfence_system();
  kind = what.kind;
}
#endif

// A kernel cannot throw, so it stops, and the host's next wait reports that.
TALLY_DETAIL_INLINE void fail_integer_overflow() {
#ifdef __CUDA_ARCH__
  __trap();
#else
  throw_fault({fault_kind::overflow});
#endif
}

}  // namespace tally::detail
