// Collectives in a kernel. Each is a barrier, a step that moves the data, and another barrier.
#ifndef TALLY_SHMEM_GPU_COLLECTIVES_CUH
#define TALLY_SHMEM_GPU_COLLECTIVES_CUH

#include "arithmetic.cuh"
#include "transfers.cuh"

// NOLINTBEGIN(modernize-*): it is C++11
namespace tally_shmem {
namespace gpu {

// A thread's part in a collective call.
struct part {
  request asked;
  collective call;
  crew all;
  int pes;
  int own_rank;
  int other;  // the rank that it is dealing with
  word flag;
  // Of a reduction: this PE's slice, how much of it is fetched at once, and the element in hand
  walk slice;
  size_t piece;
  size_t element;
  column terms;
};

TALLY_SHMEM_DEVICE void take_part(part& p, const collective& c, crew all) {
  const team_record& record = team_for(c.in.name, c.team);
  p.call = c;
  p.all = all;
  p.pes = record.size;
  p.own_rank = record.rank;
}

TALLY_SHMEM_DEVICE int pe_in_hand(const part& p) { return member(p.call.team, p.other); }

// A PE is at most one barrier ahead of another, so two sets of flags take turns.
TALLY_SHMEM_DEVICE word& flag_from(const part& p, int pe) {
  return here.flags[(2 * p.call.team + static_cast<int>((p.flag >> 32) % 2)) * here.pes + pe];
}

// Every PE tells every other, in a single round: PEs that share a GPU wait a time slice for each.
// A flag holds the barrier's number, and the call's signature.
TALLY_SHMEM_APART void meet(part& p, uint32_t signature, bool completes) {
  p.all.sync();
  p.flag = word{fresh(here.books->teams[p.call.team].barriers) + 1} << 32 | signature;
  if (completes && here.spans_machines) {
    if (p.all.rank == 0) complete_requests(p.asked, p.call.in.name);
    p.all.sync();
  }
#pragma unroll 1
  for (p.other = static_cast<int>(p.all.rank); p.other < p.pes;
       p.other += static_cast<int>(p.all.size)) {
    if (p.other == static_cast<int>(p.all.rank)) __threadfence_system();
    prepare(p.asked, {{p.call.in.name, 8},
                      atomic_op::set,
                      false,
                      &flag_from(p, here.pe),
                      p.flag,
                      0,
                      pe_in_hand(p),
                      false,
                      nullptr});
    apply_anywhere(p.asked);
  }
#pragma unroll 1
  for (p.other = static_cast<int>(p.all.rank); p.other < p.pes;
       p.other += static_cast<int>(p.all.size)) {
    patience& wait = p.asked.wait;
    wait = {p.call.in.name, pe_in_hand(p), 0};
    while (fresh(flag_from(p, wait.awaited)) >> 32 != p.flag >> 32) pause(wait);
    if (fresh(flag_from(p, wait.awaited)) != p.flag) {
      refuse(wait.name, fault::different_calls, "pe", wait.awaited);
    }
  }
  if (static_cast<int>(p.all.rank) < p.pes) __threadfence_system();
  p.all.sync();
  if (p.all.rank == 0) {
    publish(here.books->teams[p.call.team].barriers, static_cast<uint32_t>(p.flag >> 32));
  }
  p.all.sync();
}

// Returns whether this PE has anything to send.
TALLY_SHMEM_APART bool check_spread(part& p) {
  const collective& c = p.call;
  const bool is_broadcast = c.what == collective::kind::broadcast;
  if (is_broadcast && (c.root < 0 || c.root >= p.pes)) {
    refuse(c.in.name, fault::bad_root, "PE_root", c.root, static_cast<word>(p.pes));
  }
  if (c.count == 0) return false;
  require_strides(c.in.name, c.dest_stride, c.source_stride);
  require_symmetric(c.in.name, "dest", c.dest,
                    extent_of(times(c.count, is_broadcast ? 1 : static_cast<size_t>(p.pes)),
                              c.dest_stride, c.in.width));
  if (is_broadcast && p.own_rank != c.root) return false;
  require_pointer(c.in.name, "source", c.source);
  return true;
}

// Broadcast, fcollect and all-to-all. PEs put, so a source may be any memory of the GPU's. Each
// starts with itself, so that they do not all write to one PE at once.
TALLY_SHMEM_APART void spread(part& p) {
  if (!check_spread(p)) return;
  const collective& c = p.call;
  p.other = p.own_rank;
#pragma unroll 1
  do {
    walk block = walk_of(c.dest, c.source, c.count, c.in.width, c.dest_stride, c.source_stride);
    const ptrdiff_t count = static_cast<ptrdiff_t>(c.count);
    if (c.what != collective::kind::broadcast) block.to += p.own_rank * count * block.to_stride;
    if (c.what == collective::kind::alltoall) block.from += p.other * count * block.from_stride;
    if (p.other != p.own_rank || block.to != block.from) {
      prepare(p.asked, c.in.name, message_header::kind::put, pe_in_hand(p), block);
      move(p.asked, p.all);
    }
    p.other = p.other + 1 < p.pes ? p.other + 1 : 0;
  } while (p.other != p.own_rank);
}

// Each PE reduces one slice for all. Only it reads and writes there, so dest may be the source.
TALLY_SHMEM_APART void find_slice(part& p) {
  const collective& c = p.call;
  const bool is_for_all = c.what == collective::kind::reduce;
  const size_t width = c.in.width;
  const size_t total = is_for_all ? c.count : times(c.count, static_cast<size_t>(p.pes));
  require_words(c.in.name, "dest", c.dest, c.count, width);
  require_words(c.in.name, "source", c.source, total, width);
  const size_t most = (total + static_cast<size_t>(p.pes) - 1) / static_cast<size_t>(p.pes);
  p.slice = walk_of(c.dest, c.source, total, width);
  skip(p.slice, most * static_cast<size_t>(p.own_rank));
  p.slice.count = p.slice.count < most ? p.slice.count : most;
  const char* const source = static_cast<const char*>(c.source);
  char* const dest = static_cast<char*>(c.dest);
  if (!is_for_all) p.slice.to = dest;
  if (p.slice.to != p.slice.from && dest < source + total * width &&
      source < dest + c.count * width) {
    refuse(c.in.name, fault::overlap, "dest", number_of(dest));
  }
  p.terms.spacing = uint32_t{scratch_bytes} / static_cast<uint32_t>(p.pes) / 16 * 16;
  p.terms.team = c.team;
  p.terms.count = p.pes;
  p.terms.numbers = {c.numbers, c.in.width};
  p.terms.op = c.op;
}

TALLY_SHMEM_DEVICE char* scratch_of(const part& p) {
  return here.scratch + static_cast<size_t>(p.call.team) * scratch_bytes;
}

// Fetches the terms of other machines' PEs, or sends them the results.
TALLY_SHMEM_APART void move_far_parts(part& p, message_header::kind way) {
  if (here.books->teams[p.call.team].is_near) return;
  p.all.sync();
#pragma unroll 1
  for (p.other = 0; p.other < p.pes; ++p.other) {
    if (here.peers[pe_in_hand(p)].is_near) continue;
    char* const room = scratch_of(p) + static_cast<size_t>(p.other) * p.terms.spacing;
    const bool is_put = way == message_header::kind::put;
    prepare(p.asked, p.call.in.name, way, pe_in_hand(p),
            walk_of(is_put ? p.slice.to : room, is_put ? p.slice.to : p.slice.from, p.piece,
                    p.slice.width));
    move_far(p.asked, p.all);
  }
  p.all.sync();
}

// And moves on to the thread's next element.
TALLY_SHMEM_APART void store_total(part& p) {
  const bool is_for_all = p.call.what == collective::kind::reduce;
  const char* const dest = p.slice.to + p.element * p.slice.width;
#pragma unroll 1
  for (int rank = 0; rank < (is_for_all ? p.pes : 1); ++rank) {
    const int pe = is_for_all ? member(p.call.team, rank) : here.pe;
    if (here.peers[pe].is_near) store_word(on_peer(dest, pe), p.slice.width, p.terms.total);
  }
  p.element += p.all.size;
}

TALLY_SHMEM_DEVICE void reduce_element(part& p) {
  p.terms.own = p.slice.from + p.element * p.slice.width;
  p.terms.fetched = scratch_of(p) + p.element * p.slice.width;
  find_total(p.asked, p.call.in.name, p.terms);
  store_total(p);
}

TALLY_SHMEM_APART void reduce(part& p) {
#pragma unroll 1
  for (find_slice(p); p.slice.count > 0; skip(p.slice, p.piece)) {
    p.piece = p.slice.count;
    if (!here.books->teams[p.call.team].is_near && p.piece * p.slice.width > p.terms.spacing) {
      p.piece = p.terms.spacing / p.call.in.width;
    }
    move_far_parts(p, message_header::kind::get);
#pragma unroll 1
    for (p.element = p.all.rank; p.element < p.piece;) reduce_element(p);
    if (p.call.what == collective::kind::reduce) move_far_parts(p, message_header::kind::put);
  }
}

// The step between the barriers. For a team on one machine, the crew may be a grid.
TALLY_SHMEM_DEVICE void move_data(part& p, bool reduces) {
  if (reduces) {
    reduce(p);
  } else {
    spread(p);
  }
}

TALLY_SHMEM_DEVICE uint64_t run(const collective& c, crew all) {
  part p;
  take_part(p, c, all);
  meet(p, signature_of(c, here), c.what == collective::kind::barrier);
  if (moves_data(c)) {
    move_data(p, is_reduction(c));
    meet(p, closing_signature, true);
  }
  return 0;
}

}  // namespace gpu
}  // namespace tally_shmem
// NOLINTEND(modernize-*)

#endif
