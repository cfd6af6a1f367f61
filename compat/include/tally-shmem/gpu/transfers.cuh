// Puts, gets, atomics, signals and their order, in a kernel.
#ifndef TALLY_SHMEM_GPU_TRANSFERS_CUH
#define TALLY_SHMEM_GPU_TRANSFERS_CUH

#include "desk.cuh"

// NOLINTBEGIN(modernize-*): it is C++11
namespace tally_shmem {
namespace gpu {

TALLY_SHMEM_APART void copy_flat(crew all, char* to, const char* from, size_t bytes) {
  copy_bytes<false, 1>(all, to, from, bytes);
}

TALLY_SHMEM_APART void copy_spaced(walk& data, uint32_t rank, uint32_t size) {
  creep(data, rank, size);
  data.count = 0;
}

// Each of the crew's threads takes some of the pieces.
TALLY_SHMEM_DEVICE void move_far(request& asked, const crew& all) {
  skip(asked.data, size_t{all.rank} * most_in_piece(asked.data));
  asked.pieces_apart = all.size;
  send(asked);
}

// Runs a put or a get that has been checked and prepared. The crew does not synchronize.
TALLY_SHMEM_APART void move(request& asked, crew all) {
  walk& data = asked.data;
  const int pe = asked.header.pe;
  if (!here.peers[pe].is_near) {
    move_far(asked, all);
    return;
  }
  if (asked.header.what == message_header::kind::put) {
    data.to = on_peer(data.to, pe);
  } else {
    data.from = on_peer(data.from, pe);
    __threadfence_system();  // drops what the multiprocessor's cache holds
  }
  if (is_flat(data)) {
    copy_flat(all, data.to, data.from, data.count * data.width);
  } else {
    copy_spaced(data, all.rank, all.size);
  }
}

TALLY_SHMEM_DEVICE void prepare(request& asked, const update& c) {
  prepare(asked, c.in.name, c.fetches ? message_header::kind::fetch : message_header::kind::update,
          c.pe, walk_of(const_cast<void*>(c.target), nullptr, 1, c.in.width));
  asked.header.op = c.op;
  asked.header.operand = c.operand;
  asked.header.expected = c.expected;
}

// Runs an update that has been checked and prepared.
TALLY_SHMEM_DEVICE void apply_anywhere(request& asked) {
  const message_header& step = asked.header;
  if (!here.peers[step.pe].is_near) {
    send(asked);
  } else if (is_atomic(step.op) && !here.peers[step.pe].has_atomics) {
    refuse(asked.wait.name, fault::no_atomics, "pe", step.pe);
  } else {
    asked.answer = apply(on_peer(asked.data.to, step.pe), asked.data.width, step.op, step.operand,
                         step.expected);
  }
}

// NVSHMEM checks nothing, so some programs pass it any memory along with their own PE.
TALLY_SHMEM_DEVICE void require_remote(const request& asked, const char* argument,
                                       const void* address, size_t bytes) {
  if (asked.header.pe == here.pe && !here.holds(address, 0) && address != nullptr &&
      __isGlobal(address) != 0) {
    if (here.allows_own_memory) return;
    refuse(asked.wait.name, fault::outside_own_heap, argument, number_of(address));
  }
  require_symmetric(asked.wait.name, argument, address, bytes);
}

TALLY_SHMEM_APART void update_slowly(request& asked, const char* argument) {
  require_pe(asked.wait.name, asked.header.pe);
  require_remote(asked, argument, asked.data.to, asked.data.width);
  require_aligned(asked.wait.name, argument, asked.data.to, asked.data.width);
  apply_anywhere(asked);
}

TALLY_SHMEM_DEVICE uint64_t update_word(const update& c, const char* argument) {
  // The heap's size is a multiple of any width.
  if (is_close(c.pe, is_atomic(c.op) ? here.atomic_count : here.close_count) &&
      here.holds(c.target, 0) && reinterpret_cast<uintptr_t>(c.target) % c.in.width == 0) {
    return apply(on_close_peer(c.target, c.pe), c.in.width, c.op, c.operand, c.expected);
  }
  request asked;
  prepare(asked, c);
  update_slowly(asked, argument);
  return asked.answer;
}

TALLY_SHMEM_DEVICE uint64_t run(const update& c, crew /*one*/) {
  if (c.stores_result) require_pointer(c.in.name, "fetch", c.fetch);
  const uint64_t before = update_word(c, c.op == atomic_op::read ? "source" : "dest");
  if (c.stores_result) store_word(c.fetch, c.in.width, before);
  return before;
}

// Its strides still count elements.
TALLY_SHMEM_APART void check_transfer(request& asked) {
  const char* const name = asked.wait.name;
  walk& data = asked.data;
  const bool is_put = asked.header.what == message_header::kind::put;
  require_pe(name, asked.header.pe);
  if (data.count == 0) return;
  require_strides(name, data.to_stride, data.from_stride);
  require_remote(asked, is_put ? "dest" : "source", is_put ? data.to : data.from,
                 extent_of(data.count, is_put ? data.to_stride : data.from_stride, data.width));
  require_pointer(name, is_put ? "source" : "dest", is_put ? data.from : data.to);
  data = walk_of(data.to, data.from, data.count, data.width, data.to_stride, data.from_stride);
}

TALLY_SHMEM_DEVICE void transfer_slowly(const transfer& c, crew all) {
  request asked;
  prepare(asked, c.in.name, c.is_put ? message_header::kind::put : message_header::kind::get, c.pe,
          {static_cast<char*>(c.dest), static_cast<const char*>(c.source), c.count, c.in.width,
           c.dest_stride, c.source_stride});
  check_transfer(asked);
  move(asked, all);
}

// It follows all that the crew did before it last synchronized.
TALLY_SHMEM_DEVICE void send_signal(const transfer& c) {
  if (c.sig_op != signal_set && c.sig_op != signal_add) {
    refuse(c.in.name, fault::bad_sig_op, "sig_op", c.sig_op);
  }
  if (c.count != 0) __threadfence_system();
  const atomic_op op = c.sig_op == signal_set ? atomic_op::set : atomic_op::add;
  update_word({{c.in.name, 8}, op, false, c.sig_addr, c.signal, 0, c.pe, false, nullptr},
              "sig_addr");
}

// With four loads in flight, a block's copy reaches the speed of an H100's memory.
constexpr int loads_in_flight = 4;

// One that need not block does so too.
TALLY_SHMEM_DEVICE uint64_t run(const transfer& c, crew all) {
  const size_t bytes = extent_of(c.count, 1, c.in.width);
  const void* const there = c.is_put ? c.dest : c.source;
  const void* const local = c.is_put ? c.source : c.dest;
  all.sync();
  if (c.dest_stride == 1 && c.source_stride == 1 && is_close(c.pe, here.close_count) &&
      here.holds(there, bytes) && local != nullptr) {
    char* const remote = on_close_peer(there, c.pe);
    if (c.is_put) {
      copy_bytes<false, loads_in_flight>(all, remote, static_cast<const char*>(c.source), bytes);
    } else {
      copy_bytes<true, loads_in_flight>(all, static_cast<char*>(c.dest), remote, bytes);
    }
  } else if (c.count != 0 || !c.signals) {
    transfer_slowly(c, all);
  }
  all.sync();
  if (c.signals && all.rank == 0) send_signal(c);
  return 0;
}

// Returns once other machines have served every request so far.
TALLY_SHMEM_DEVICE void complete_requests(request& asked, const char* name) {
  if (fresh(here.books->tickets_completed) >= fresh(here.books->tickets)) return;
  prepare(asked, name, message_header::kind::quiet, -1, walk_of(here.start, nullptr, 1, 1));
  send(asked);
  atomicMax(&here.books->tickets_completed, asked.ticket + 1);
}

// Requests are served in their order, so only the stores on this machine need a fence.
TALLY_SHMEM_DEVICE uint64_t run(const ordering& c, crew /*one*/) {
  __threadfence_system();
  request asked;
  if (c.completes && here.spans_machines) complete_requests(asked, c.in.name);
  return 0;
}

}  // namespace gpu
}  // namespace tally_shmem
// NOLINTEND(modernize-*)

#endif
