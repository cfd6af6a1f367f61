#include "team/watcher.hpp"

#include <unistd.h>

#include <csignal>

namespace tally::detail {
namespace {

using namespace std::chrono_literals;

bool is_dead(pid_t process) { return process > 0 && kill(process, 0) != 0 && errno == ESRCH; }

// Each PE looks after the next, and those after it that are gone.
void mark_dead_neighbours(const board& machine, int own) {
  for (int step = 1; step < machine.count(); ++step) {
    pe_status& next = machine.status((own + step) % machine.count());
    pe_state running = pe_state::running;
    if (next.state != running) continue;
    if (!is_dead(next.process)) return;
    next.state.compare_exchange_strong(running, pe_state::left);
  }
}

void watch(const job& pes) {
  const board& machine = pes.machine();
  const int own = pes.slot_of(pes.pe());
  while (!machine.await_ending(250ms)) {
    if (is_dead(machine.launcher())) _exit(EXIT_FAILURE);
    mark_dead_neighbours(machine, own);
  }
  const ending how = machine.claimed_ending().value_or(ending{-1, EXIT_FAILURE});
  if (how.slot == own) return;
  flush_output();
  // A program may have a handler that saves its work. An MPI launcher sends the signal itself, and
  // would take an earlier one for the cause.
  if (pes.wire() == nullptr) kill(getpid(), SIGTERM);
  std::this_thread::sleep_for(1s);
  _exit(how.status);
}

}  // namespace

void start_watcher(const job& pes) {
  background_thread([&pes] { watch(pes); }).detach();
}

}  // namespace tally::detail
