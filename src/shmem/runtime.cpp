#include "shmem/runtime.hpp"

#include <pthread.h>

#include "shmem/settings.hpp"
#include "team/world.hpp"

namespace tally::detail::shmem {

runtime* running = nullptr;

namespace {

using namespace std::chrono_literals;

runtime* only = nullptr;
int depth = 0;
bool finalizes_at_exit = false;
std::atomic<bool> exiting = false;
const char* why_not_running = "before shmem_init";

void stop_running(const char* why) {
  running = nullptr;
  depth = 0;
  why_not_running = why;
}

// A PE that exits without shmem_finalize tells those that might wait for it. They may still use its
// memory, so it serves them until they have all gone too.
void depart(runtime& own) {
  constexpr const char* name = "exit";
  const job& pes = own.pes;
  own.quiet(name);
  pes.status().state = pe_state::left;
  if (!own.far) return;
  flush_output();
  client::ticket last = client::at_once;
  for (int pe = 0; pe < pes.size(); ++pe) {
    if (pes.slot_of(pe) < 0) last = own.far->tell(name, pe, {request::kind::departure});
  }
  own.far->await(name, last);
  for (int pe = 0; pe < pes.size(); ++pe) {
    while (pes.slot_of(pe) < 0 && !pes.has_departed(pe)) std::this_thread::sleep_for(1ms);
  }
}

void on_leaving(leaving how) {
  for (const auto stop : only->before_leaving) stop();
  if (running != nullptr && how != leaving::by_failure) {
    if (how == leaving::by_mpi_finalize || finalizes_at_exit) {
      only->barrier(only->teams.world(), {"shmem_finalize"});
    } else {
      depart(*only);
    }
  }
  if (only->host) only->host->stop();
  if (how == leaving::by_failure) {
    exiting = true;
  } else if (how == leaving::by_exit) {
    exiting = true;
    stop_running(
        "after this PE began to exit: register an exit handler after shmem_init, so that it runs "
        "before tally's");
  } else if (running != nullptr) {
    stop_running("after MPI_Finalize");
  }
}

void in_forked_child() {
  exiting = true;
  stop_running("in a process that a PE forked");
}

void make_runtime() {
  only = new runtime(world_group());
  before_leaving(on_leaving);
  errno = pthread_atfork(nullptr, nullptr, in_forked_child);
  if (errno != 0) throw_system_error("add a fork handler");
  if (only->pes.pe() == 0) print_requested_facts(only->pes.size(), only->memory.heap().size);
}

void begin(int thread_level, variables rule) {
  if (exiting) {
    throw exception(failure::team, std::string("it was called ") + why_not_running);
  }
  if (only == nullptr) make_runtime();
  if (rule == variables::symmetric && !only->memory.shares_variables()) {
    only->memory.share_variables(only->pes);
    only->teams.world().barrier({"shmem_init"});
  }
  if (running == nullptr) {
    only->blocks = heap_blocks(only->memory.heap().size);
    only->thread_level = SHMEM_THREAD_SERIALIZED;
    // PEs must agree on how they tell concurrent collectives apart.
    const std::vector<int> levels = only->teams.world().gather_values({"shmem_init"}, thread_level);
    if (std::ranges::max(levels) == SHMEM_THREAD_MULTIPLE) only->pes.concurrent = true;
  }
  if (only->pes.concurrent) only->thread_level = std::max(only->thread_level, thread_level);
  running = only;
  ++depth;
}

void end_other_pes(int status) {
  const job& pes = running->pes;
  pes.end_others(status);
  const request news{request::kind::end, 0, {}, 0, {{}, static_cast<std::uint64_t>(status)}};
  // Nothing awaits these: the PE's own end takes long enough, and ends the others anyway.
  for (int pe = 0; pe < pes.size(); ++pe) {
    if (pes.machine_of(pe) == pe && pes.slot_of(pe) < 0) {
      running->far->tell("shmem_global_exit", pe, news);
    }
  }
}

}  // namespace

runtime::runtime(group& everyone)
    : pes(everyone.pes()), memory(everyone), teams(pes), blocks(memory.heap().size) {
  if (!pes.spans_machines()) return;
  if (!pes.wire()->allows_threads()) {
    throw exception(failure::team,
                    "between machines it needs MPI_THREAD_MULTIPLE: ask MPI_Init_thread for that, "
                    "set OMPI_MPI_THREAD_LEVEL=3, or leave it to tally to start MPI");
  }
  far = std::make_unique<client>(pes);
  host = std::make_unique<server>(pes, memory.start_of(pes.pe()));
}

const runtime* ever_started() { return only; }
bool is_exiting() { return exiting; }
const char* when_not_running() { return why_not_running; }

void start(const char* name, int thread_level, variables rule) {
  try {
    begin(thread_level, rule);
  } catch (const std::exception& error) {
    fail_here(std::string(name) + ": " + error.what());
  }
}

void finalize(const char* name) {
  if (running == nullptr || exiting) return;
  if (depth > 1) {
    --depth;
    running->quiet(name);
    return;
  }
  running->barrier(running->teams.world(), {name});
  running->teams.keep_only_predefined();
  stop_running("after shmem_finalize");
}

void finalize_at_exit() { finalizes_at_exit = true; }

void end_job(int status) {
  // The first thread's exit ends the others.
  static std::atomic<std::thread::id> first;
  std::thread::id earlier;
  if (!first.compare_exchange_strong(earlier, std::this_thread::get_id())) {
    while (earlier != std::this_thread::get_id()) std::this_thread::sleep_for(1s);
    flush_output();
    std::_Exit(status);
  }
  exiting = true;
  if (running != nullptr) end_other_pes(status);
  std::exit(status);  // NOLINT(concurrency-mt-unsafe): one thread comes here
}

void end_job_for_kernel(int status) {
  end_other_pes(status);
  running->pes.abort_machines(status);
  std::_Exit(status);
}

}  // namespace tally::detail::shmem
