// What a PE's kernels and its host share.
#ifndef TALLY_SHMEM_GPU_STATE_H
#define TALLY_SHMEM_GPU_STATE_H

#include "../commands.h"

// NOLINTBEGIN(modernize-*): it is C++11
namespace tally_shmem {
namespace gpu {

using word = unsigned long long;  // what CUDA's atomics take

// Work that one side does for the other. A kernel sends requests, for what lies on other machines.
// The host sends errands, for what other machines ask of this PE's memory.
struct message_header {
  // A hard sum is any number of `terms` and then a `sum`, which share their operand.
  enum class kind : uint8_t { put, update, terms, get, fetch, quiet, sum };

  kind what;
  atomic_op op;
  int pe;
  uint32_t count;
  uint32_t width;
  size_t offset;  // from the start of the PE's memory
  ptrdiff_t stride;
  uint64_t operand;
  uint64_t expected;
};

TALLY_SHMEM_INLINE bool has_answer(message_header::kind what) {
  return what >= message_header::kind::get;
}

constexpr uint32_t payload_bytes = 4096;
constexpr uint32_t ring_size = 512;

struct alignas(64) message {
  // Of a request, three times the lap of its ticket, plus its stage.
  enum stage : uint8_t { vacant, posted, answered };
  word turn;
  message_header header;
  alignas(64) char payload[payload_bytes];  // the elements, with no gaps
};

TALLY_SHMEM_INLINE word turn_of(word ticket, message::stage stage) {
  return 3 * (ticket / ring_size) + stage;
}

// Why a kernel ends the job.
enum class fault : uint8_t {
  none,
  bad_pe,
  bad_root,
  bad_team,
  bad_comparison,
  bad_sig_op,
  bad_stride,
  null_pointer,
  outside_heap,
  outside_own_heap,
  misaligned,
  overlap,
  no_atomics,
  different_calls,
  global_exit
};

constexpr size_t name_bytes = 64;

struct fault_report {
  fault what;  // written last
  char call[name_bytes];
  char argument[name_bytes];
  int64_t value;
  uint64_t limit;  // bytes, or how many PEs there are
};

// A kernel that has waited for long writes this, again and again.
struct wait_report {
  word beat;   // the GPU's clock, written last
  word since;  // by that clock
  int awaited;
  char call[name_bytes];
};

// In host memory that the GPU has mapped.
struct front_desk {
  word errands_posted;
  word errands_served;
  fault_report failure;
  wait_report wait;
  uint32_t stream_wait;  // which call a stream is held in, or 0
  uint32_t is_ending;    // so kernels that wait must stop
  message requests[ring_size];
  message errands[ring_size];
};

struct team_record {
  int size;  // 0 unless it is live
  int rank;
  uint32_t barriers;  // that this PE's kernels have passed
  bool is_near;       // all its PEs are mapped
};

// In GPU memory, and only for this PE's kernels.
struct ledger {
  word tickets;
  word tickets_completed;
  word hard_sums;
  word errands_served;
  word last_look;
  word last_report;
  uint32_t errand_lock;
  uint32_t has_failed;
  team_record teams[most_teams];
};

struct peer {
  ptrdiff_t distance;  // from an address of this PE's to the same one of that PE's
  bool is_near;
  bool has_atomics;
};

// A team's room for what a reduction fetches from other machines.
constexpr size_t scratch_bytes = 128 << 10;

// Each translation unit has a copy, in constant memory. All zeros means that nothing is running.
struct state {
  char* heap;
  size_t heap_size;  // so far
  // The PEs around this one whose memories lie `spacing` apart, and how many of them take atomics:
  // all or none. They are reached with no table.
  ptrdiff_t spacing;
  int first_close;
  uint32_t close_count;
  uint32_t atomic_count;
  int pe;
  int pes;
  bool spans_machines;
  bool allows_own_memory;  // outside the heap, for a call whose `pe` is this one

  // These lie before the heap, from `start` on, and alike on every PE.
  char* start;
  ledger* books;
  peer* peers;    // [pes]
  int* members;   // [most_teams][pes]
  word* flags;    // [most_teams][2][pes], for barriers in kernels
  char* scratch;  // [most_teams][scratch_bytes], if it spans machines
  front_desk* desk;

  TALLY_SHMEM_INLINE bool holds(const void* address, size_t bytes) const {
    const size_t into = reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(heap);
    return into < heap_size && bytes <= heap_size - into;
  }
};

constexpr size_t too_many = SIZE_MAX / 2;

// The product, up to `too_many`.
TALLY_SHMEM_INLINE size_t times(size_t a, size_t b) {
  __extension__ using wide = unsigned __int128;
  return wide{a} * b < too_many ? a * b : too_many;
}

// The bytes from the first of some elements to the end of the last. The stride is positive, and
// counts elements.
TALLY_SHMEM_INLINE size_t extent_of(size_t count, ptrdiff_t stride, size_t width) {
  if (count == 0) return 0;
  return times(times(count - 1, static_cast<size_t>(stride)) + 1, width);
}

// A digest of what the PEs of a collective call must agree on. It is never zero. A call's name is
// no part of it, since a warp on one PE may meet a block on another.
TALLY_SHMEM_INLINE uint32_t signature_of(const collective& c, const state& own) {
  if (!moves_data(c)) return 1;
  constexpr uint64_t odd = 0x9E3779B97F4A7C15;
  uint64_t hash = (c.count * c.in.width * odd + static_cast<uint32_t>(c.root)) * odd;
  hash = (hash + static_cast<uint64_t>(c.what)) * odd;
  if (is_reduction(c) && c.count != 0) {
    hash = (hash + static_cast<uint64_t>(c.op) * 64 + static_cast<uint64_t>(c.numbers)) * odd;
    // Addresses outside the heap get a message of their own.
    const void* const dest = c.what == collective::kind::reduce ? c.dest : c.source;
    if (own.holds(c.source, 0) && own.holds(dest, 0)) {
      hash = (hash + static_cast<uint64_t>(static_cast<const char*>(c.source) - own.heap)) * odd;
      hash = (hash + static_cast<uint64_t>(static_cast<const char*>(dest) - own.heap)) * odd;
    }
  }
  return static_cast<uint32_t>(hash >> 32) | 2;
}

// For the barrier after the data. No call has it.
constexpr uint32_t closing_signature = 4;

}  // namespace gpu
}  // namespace tally_shmem
// NOLINTEND(modernize-*)

#endif
