// Runs commands in a SYCL kernel on a CPU device. A work-item does what is only loads, stores and
// atomics on this machine, and hands all else to the host, bad arguments included.
#ifndef TALLY_SHMEM_INTEL_KERNEL_H
#define TALLY_SHMEM_INTEL_KERNEL_H

#include <sycl/sycl.hpp>

#include "host.h"

// NOLINTBEGIN(performance-no-int-to-ptr): the host and the device pass addresses as numbers
namespace tally_shmem::intel {

inline page& shared_page() { return *reinterpret_cast<page*>(page_address); }

template <class Word>
auto atomic_at(uint64_t address) {
  return sycl::atomic_ref<Word, sycl::memory_order::acq_rel, sycl::memory_scope::system>(
      *reinterpret_cast<Word*>(address));
}

inline uint64_t number_of(const void* address) { return reinterpret_cast<uint64_t>(address); }

inline void full_fence() {
  sycl::atomic_fence(sycl::memory_order::seq_cst, sycl::memory_scope::system);
}

// Work-items may run in step, as the lanes of a vector, so none may hold what another needs.
template <class Command>
__attribute__((noinline)) uint64_t hand_over(Command command) {
  ticket mine{0, number_of(&command), kind_of_command<Command>, 0, 0};
  const auto last = atomic_at<uint64_t>(number_of(&shared_page().tickets));
  for (uint64_t seen = last.load();;) {
    atomic_at<uint64_t>(number_of(&mine.next)).store(seen);
    if (last.compare_exchange_strong(seen, number_of(&mine))) break;
  }
  while (atomic_at<uint32_t>(number_of(&mine.is_done)).load() == 0) {
  }
  return atomic_at<uint64_t>(number_of(&mine.result)).load();
}

// The address on that PE, or 0 if that is not plain sailing.
inline uint64_t nearby(const void* address, size_t count, size_t width, int pe) {
  const page& job = shared_page();
  const uint64_t offset = number_of(address) - job.heap;
  if (pe < 0 || pe >= job.pes || offset >= job.heap_size ||
      count > (job.heap_size - offset) / width) {
    return 0;
  }
  const auto* const heaps = reinterpret_cast<const uint64_t*>(job.heaps);
  return heaps[pe] != 0 ? heaps[pe] + offset : 0;
}

template <class Word>
uint64_t apply(uint64_t address, const update& c) {
  const auto target = atomic_at<Word>(address);
  const auto operand = static_cast<Word>(c.operand);
  auto expected = static_cast<Word>(c.expected);
  if (c.op == atomic_op::read) return target.load();
  if (c.op == atomic_op::add) return target.fetch_add(operand);
  if (c.op == atomic_op::swap) return target.exchange(operand);
  if (c.op == atomic_op::bit_and) return target.fetch_and(operand);
  if (c.op == atomic_op::bit_or) return target.fetch_or(operand);
  if (c.op == atomic_op::bit_xor) return target.fetch_xor(operand);
  if (c.op == atomic_op::set) target.store(operand);
  if (c.op == atomic_op::compare_swap) target.compare_exchange_strong(expected, operand);
  return expected;
}

template <class Word>
uint64_t load_or_store(uint64_t address, const update& c) {
  volatile Word& target = *reinterpret_cast<Word*>(address);
  if (c.op == atomic_op::read) return target;
  target = static_cast<Word>(c.operand);
  return 0;
}

TALLY_SHMEM_INLINE uint64_t apply(uint64_t address, const update& c) {
  if (c.in.width == 8) return apply<uint64_t>(address, c);
  if (c.in.width == 4) return apply<uint32_t>(address, c);
  return c.in.width == 2 ? load_or_store<uint16_t>(address, c) : load_or_store<uint8_t>(address, c);
}

TALLY_SHMEM_INLINE uint64_t run(const update& c) {
  const uint64_t there = nearby(c.target, 1, c.in.width, c.pe);
  if (there == 0 || there % c.in.width != 0 || (c.stores_result && c.fetch == nullptr)) {
    return hand_over(c);
  }
  const uint64_t before = apply(there, c);
  if (c.stores_result) __builtin_memcpy(c.fetch, &before, c.in.width);
  return before;
}

template <class Word>
void copy_words(uint64_t to, uint64_t from, size_t bytes) {
  using any_word __attribute__((may_alias)) = Word;
  for (size_t k = 0; k < bytes / sizeof(Word); ++k) {
    reinterpret_cast<any_word*>(to)[k] = reinterpret_cast<const any_word*>(from)[k];
  }
}

TALLY_SHMEM_INLINE uint64_t run(const transfer& c) {
  const uint64_t there = nearby(c.is_put ? c.dest : c.source, c.count, c.in.width, c.pe);
  const uint64_t own = number_of(c.is_put ? c.source : c.dest);
  const bool is_flat = c.dest_stride == 1 && c.source_stride == 1 && c.run == 1;
  const bool is_signal_op = c.sig_op == signal_set || c.sig_op == signal_add;
  const bool has_data = c.count != 0 || !c.signals;
  if ((has_data && (there == 0 || own == 0 || !is_flat)) || !is_signal_op) return hand_over(c);
  const size_t bytes = c.count * c.in.width;
  const uint64_t to = c.is_put ? there : own;
  const uint64_t from = c.is_put ? own : there;
  if ((to | from | bytes) % 8 == 0) {
    copy_words<uint64_t>(to, from, bytes);
  } else if ((to | from | bytes) % 4 == 0) {
    copy_words<uint32_t>(to, from, bytes);
  } else {
    copy_words<uint8_t>(to, from, bytes);
  }
  if (!c.signals) return 0;
  const atomic_op op = c.sig_op == signal_set ? atomic_op::set : atomic_op::add;
  return run(update{{c.in.name, 8}, op, false, c.sig_addr, c.signal, 0, c.pe, false, nullptr});
}

// Programs written for a GPU may have one work-item wait for what its neighbours did just before.
// A CPU may run them one after another, unless the kernel asks about its sub-group, which makes
// those of a sub-group run in step.
TALLY_SHMEM_INLINE void keep_in_step() {
  const volatile uint32_t lane =
      sycl::ext::oneapi::this_work_item::get_sub_group().get_local_linear_id();
  static_cast<void>(lane);
}

// The host takes over a wait that is not short, and reports it if it is long.
TALLY_SHMEM_INLINE uint64_t run(const watch& c) {
  keep_in_step();
  const bool is_single = c.wants == watch::goal::one || c.wants == watch::goal::value;
  const uint64_t there = nearby(c.ivars, 1, c.in.width, shared_page().pe);
  if (!is_single || there == 0 || there % c.in.width != 0 || !is_comparison(c.cmp))
    return hand_over(c);
  for (int looks = 0; looks < 100'000; ++looks) {
    const uint64_t seen =
        apply(there, {c.in, atomic_op::read, true, c.ivars, 0, 0, 0, false, nullptr});
    if (compare(seen, c.cmp, c.cmp_value, c.in.width, c.is_signed)) {
      full_fence();
      return c.wants == watch::goal::value ? seen : 1;
    }
    if (!c.waits) return 0;
  }
  return hand_over(c);
}

inline uint64_t run(const collective& c) { return hand_over(c); }

inline uint64_t run(const ordering& c) {
  full_fence();
  return c.completes && shared_page().spans_machines ? hand_over(c) : 0;
}

TALLY_SHMEM_INLINE uint64_t run(const query& c) {
  const page& job = shared_page();
  if (job.heap_size == 0) return hand_over(c);
  if (c.what == query::kind::my_pe) return static_cast<uint64_t>(job.pe);
  if (c.what == query::kind::n_pes) return static_cast<uint64_t>(job.pes);
  if (c.what == query::kind::pointer) return nearby(c.address, 1, 1, c.number);
  return hand_over(c);
}

// A CPU runs a group's work-items in turn, so one of them makes the call as fast as all could.
template <class Command, class Group>
uint64_t run_by_group(const Command& command, const Group& group) {
  sycl::group_barrier(group);
  const uint64_t result = group.leader() ? run(command) : 0;
  sycl::group_barrier(group);
  return sycl::group_broadcast(group, result);
}

}  // namespace tally_shmem::intel
// NOLINTEND(performance-no-int-to-ptr)

#endif
