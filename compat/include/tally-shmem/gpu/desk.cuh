// A kernel's dealings with its host: long waits, errands and requests.
#ifndef TALLY_SHMEM_GPU_DESK_CUH
#define TALLY_SHMEM_GPU_DESK_CUH

#include "checks.cuh"

// NOLINTBEGIN(modernize-*): it is C++11
namespace tally_shmem {
namespace gpu {

// The crew holds the errand lock, and has seen that this errand is posted.
TALLY_SHMEM_DEVICE void serve_errand(crew all, word number) {
  message& errand = here.desk->errands[number % ring_size];
  const message_header& asked = errand.header;
  char* const target = here.start + asked.offset;
  if (asked.what == message_header::kind::put || asked.what == message_header::kind::get) {
    const ptrdiff_t width = asked.width;
    creep(asked.what == message_header::kind::put
              ? walk{target, errand.payload, asked.count, asked.width, asked.stride, width}
              : walk{errand.payload, target, asked.count, asked.width, width, asked.stride},
          all.rank, all.size);
  } else if (all.rank == 0) {
    store_word(errand.payload, 8,
               apply(target, asked.width, asked.op, asked.operand, asked.expected));
  }
  all.sync();
  if (all.rank == 0) {
    __threadfence_system();
    const word served = fresh(here.books->errands_served) + 1;
    publish(here.books->errands_served, served);
    publish(here.desk->errands_served, served);
  }
  all.sync();
}

TALLY_SHMEM_DEVICE bool try_errand_lock() { return atomicExch(&here.books->errand_lock, 1) == 0; }

TALLY_SHMEM_DEVICE void release_errand_lock() {
  __threadfence();
  atomicExch(&here.books->errand_lock, 0);
}

// It is true for one thread of the GPU, once in so many nanoseconds.
TALLY_SHMEM_DEVICE bool is_due(word& last, word time, word interval) {
  const word seen = fresh(last);
  return time > seen + interval && atomicCAS(&last, seen, time) == seen;
}

// A kernel that waits may fill the GPU, and so keep out the kernel that would serve the errand
// which it waits for. So it serves errands too.
TALLY_SHMEM_APART void help_with_errands() {
  if (!is_due(here.books->last_look, now(), 5000) || !try_errand_lock()) return;
  const word next = fresh(here.books->errands_served);
  if (next != fresh(here.desk->errands_posted)) {
    __threadfence_system();
    serve_errand(this_thread(), next);
  }
  release_errand_lock();
}

// Every wait in a kernel goes through this, so that none is silent or without end.
struct patience {
  const char* name;
  int awaited;  // a PE, or -1 for any
  word since;   // or 0
};

TALLY_SHMEM_APART void rest(patience& wait) {
  constexpr word report_interval = 50000000;
  const word time = now();
  if (wait.since == 0) wait.since = time;
  const word waited = time - wait.since;
  // It oversleeps by a small part of the wait.
  const word most = here.spans_machines ? 20000 : 200000;
  if (waited > 5000) __nanosleep(static_cast<unsigned>(waited / 32 < most ? waited / 32 : most));
  if (waited < report_interval || !is_due(here.books->last_report, time, report_interval)) return;
  if (fresh(here.desk->is_ending) != 0) __trap();
  wait_report& out = here.desk->wait;
  copy_name(out.call, wait.name);
  out.since = wait.since;
  out.awaited = wait.awaited;
  __threadfence_system();
  publish(out.beat, time);
}

// Call it after each look in vain.
TALLY_SHMEM_DEVICE void pause(patience& wait) {
  rest(wait);
  if (here.spans_machines) help_with_errands();
}

// What a thread asks of the host.
struct request {
  patience wait;
  message_header header;
  // For a put, a get or a sum. The side on another machine is there as an address of this PE's.
  walk data;
  uint32_t pieces_apart;  // the crew's other threads take the pieces between
  word ticket;
  uint64_t answer;
};

TALLY_SHMEM_DEVICE void prepare(request& asked, const char* name, message_header::kind what, int pe,
                                walk data) {
  asked.wait = {name, -1, 0};
  asked.header = {};
  asked.header.what = what;
  asked.header.pe = pe;
  asked.data = data;
  asked.pieces_apart = 1;
  asked.answer = 0;
}

TALLY_SHMEM_DEVICE uint32_t most_in_piece(const walk& data) {
  return payload_bytes >> (__ffs(static_cast<int>(data.width)) - 1);
}

TALLY_SHMEM_DEVICE message& slot_of(const request& asked) {
  return here.desk->requests[asked.ticket % ring_size];
}

TALLY_SHMEM_APART void write_header(request& asked) {
  const walk& data = asked.data;
  message_header& header = asked.header;
  const bool is_get = header.what == message_header::kind::get;
  header.count =
      data.count < most_in_piece(data) ? static_cast<uint32_t>(data.count) : most_in_piece(data);
  header.width = static_cast<uint32_t>(data.width);
  header.offset = static_cast<size_t>((is_get ? data.from : data.to) - here.start);
  header.stride = is_get ? data.from_stride : data.to_stride;
  slot_of(asked).header = header;
}

TALLY_SHMEM_APART void copy_payload(request& asked) {
  const walk& data = asked.data;
  char* const payload = slot_of(asked).payload;
  const ptrdiff_t width = asked.header.width;
  creep(asked.header.what == message_header::kind::get
            ? walk{data.to, payload, asked.header.count, asked.header.width, data.to_stride, width}
            : walk{payload, data.from, asked.header.count, asked.header.width, width,
                   data.from_stride},
        0, 1);
}

TALLY_SHMEM_DEVICE void await_stage(request& asked, message::stage stage) {
  asked.wait.since = 0;
  while (fresh(slot_of(asked).turn) != turn_of(fresh(asked.ticket), stage)) pause(asked.wait);
  __threadfence_system();
}

TALLY_SHMEM_DEVICE void enter_stage(request& asked, word ticket, message::stage stage) {
  __threadfence_system();
  publish(slot_of(asked).turn, turn_of(ticket, stage));
}

// Sends it in pieces, through a ring that the host serves in the order of the tickets. The slot of
// a request that has an answer is freed here, and any other by the host.
TALLY_SHMEM_APART void send(request& asked) {
  using kind = message_header::kind;
#pragma unroll 1
  while (asked.data.count > 0) {
    asked.ticket = atomicAdd(&here.books->tickets, 1);
    await_stage(asked, message::vacant);
    write_header(asked);
    if (asked.header.what == kind::put || asked.header.what == kind::terms) copy_payload(asked);
    enter_stage(asked, asked.ticket, message::posted);
    if (has_answer(asked.header.what)) {
      await_stage(asked, message::answered);
      if (asked.header.what == kind::get) copy_payload(asked);
      asked.answer = load_word(slot_of(asked).payload, 8);
      enter_stage(asked, asked.ticket + ring_size, message::vacant);
    }
    skip(asked.data, size_t{asked.pieces_apart} * most_in_piece(asked.data));
  }
}

}  // namespace gpu
}  // namespace tally_shmem
// NOLINTEND(modernize-*)

#endif
