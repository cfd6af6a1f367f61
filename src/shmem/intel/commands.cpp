// Runs Intel SHMEM's commands with OpenSHMEM's code, whether the host or a kernel made the call.
#include "shmem/collectives.hpp"
#include "shmem/intel/session.hpp"
#include "shmem/transfers.hpp"
#include "shmem/waits.hpp"

namespace tally_shmem::intel {
namespace {

namespace shmem = tally::detail::shmem;
using shmem::finish;
using shmem::ishmem_call;
using shmem::site;

void move_runs(site in, const transfer& c) {
  const auto width = static_cast<std::ptrdiff_t>(c.in.width);
  for (std::ptrdiff_t k = 0; static_cast<std::size_t>(k) < c.count; ++k) {
    (c.is_put ? shmem::put : shmem::get)(
        in, static_cast<char*>(c.dest) + (k * c.dest_stride * width),
        static_cast<const char*>(c.source) + (k * c.source_stride * width), c.run, c.pe,
        finish::now);
  }
}

const void* pointer_to(const void* address, int pe) {
  const shmem::runtime& own = *shmem::running;
  if (pe < 0 || pe >= own.pes.size() || !own.memory.heap().holds(address, 1)) return nullptr;
  return own.memory.address_of(own.memory.find(address, 1), pe);
}

void print(const char* text, std::FILE* stream) {
  (void)std::fputs(text, stream);
  (void)std::fflush(stream);
}

}  // namespace

uint64_t execute(const transfer& c) {
  const ishmem_call from(c.in);
  const site in = from.in();
  if (c.run != 1) {
    move_runs(in, c);
  } else if (c.dest_stride != 1 || c.source_stride != 1) {
    (c.is_put ? shmem::put_strided : shmem::get_strided)(in, c.dest, c.source, c.dest_stride,
                                                         c.source_stride, c.count, c.pe);
  } else {
    (c.is_put ? shmem::put : shmem::get)(in, c.dest, c.source, c.count, c.pe,
                                         c.blocks ? finish::now : finish::by_quiet);
  }
  if (c.signals) send_signal(in, c.sig_addr, c.signal, c.sig_op, c.pe);
  return 0;
}

uint64_t execute(const update& c) {
  const ishmem_call from(c.in);
  const site in = from.in();
  uint64_t before = 0;
  if (c.in.width >= 4) {
    void* const fetched = c.fetches ? &before : nullptr;
    atomic(in, c.target, c.pe, {c.op, c.operand, c.expected}, c.stores_result ? c.fetch : fetched,
           c.stores_result ? finish::by_quiet : finish::now);
  } else if (c.op == atomic_op::set) {
    put_word(in, const_cast<void*>(c.target), c.operand, c.pe);
  } else {
    get(in, &before, c.target, 1, c.pe, finish::now);
  }
  return before;
}

uint64_t execute(const watch& c) {
  const ishmem_call from(c.in);
  const site in = from.in();
  const bool is_single = c.wants == watch::goal::one || c.wants == watch::goal::value;
  const shmem::watch on{is_single ? "ivar" : "ivars",
                        c.ivars,
                        c.count,
                        c.status,
                        c.cmp,
                        c.has_vector ? c.cmp_values : &c.cmp_value,
                        c.has_vector,
                        c.is_signed};
  const auto how = c.waits ? shmem::patience::wait : shmem::patience::test;
  if (c.wants == watch::goal::value) return await_value(in, on);
  if (c.wants == watch::goal::any) return any_satisfied(in, on, how);
  if (c.wants == watch::goal::some) return some_satisfied(in, on, how, c.indices);
  return all_satisfied(in, on, how) ? 1 : 0;
}

uint64_t execute(const collective& c) {
  using kind = collective::kind;
  using tally::detail::mix;
  const uint64_t elements =
      mix(mix(c.in.width, static_cast<uint64_t>(c.op)), static_cast<uint64_t>(c.numbers));
  const ishmem_call from(c.in, moves_data(c) ? mix(elements, static_cast<uint64_t>(c.what)) : 0);
  const site in = from.in();
  tally::detail::group& members = from.teams().get(in, c.team).pes;
  const shmem::buffers data{c.dest, c.source};
  if (c.what == kind::sync) {
    synchronize(in, members);
  } else if (c.what == kind::barrier) {
    barrier(in, members);
  } else if (c.what == kind::broadcast) {
    broadcast(in, members, data, c.count, c.root, shmem::root_dest::written);
  } else if (c.what == kind::collect || c.what == kind::fcollect) {
    collect(in, members, data, c.count,
            c.what == kind::collect ? shmem::counts::any : shmem::counts::equal);
  } else if (c.what == kind::alltoall) {
    all_to_all(in, members, data, c.dest_stride, c.source_stride, c.count);
  } else if (c.what == kind::reduce) {
    reduce(in, members, data, c.count, {c.op, c.numbers});
  } else {
    scan(in, members, data, c.count, c.numbers,
         c.what == kind::inscan ? shmem::own_part::included : shmem::own_part::excluded);
  }
  return 0;
}

uint64_t execute(const ordering& c) {
  const ishmem_call from(c.in);
  if (c.completes) shmem::running->quiet(from.in().name());
  std::atomic_thread_fence(std::memory_order_release);
  return 0;
}

uint64_t execute(const query& c) {
  if (c.what == query::kind::my_pe)
    return bits_of(shmem::job_ever_joined(c.in.name, "ishmem_init").pe());
  if (c.what == query::kind::n_pes)
    return bits_of(shmem::job_ever_joined(c.in.name, "ishmem_init").size());
  const ishmem_call from(c.in);
  const site in = from.in();
  if (c.what == query::kind::pointer) return bits_of(pointer_to(c.address, c.number));
  if (c.what == query::kind::print) {
    require_pointer(in, {"out", c.address});
    print(static_cast<const char*>(c.address), c.number == 0 ? stdout : stderr);
    return 0;
  }
  const shmem::team_state* const team = from.teams().find(in, c.team);
  if (c.what == query::kind::translate) {
    return bits_of(translate(team, c.number, from.teams().find(in, c.other_team, "dest_team")));
  }
  if (team == nullptr) return bits_of(-1);
  return bits_of(c.what == query::kind::team_rank ? team->pes.rank() : team->pes.size());
}

}  // namespace tally_shmem::intel
