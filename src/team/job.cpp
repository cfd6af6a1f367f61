#include "team/job.hpp"

#include <unistd.h>

#include <cstdlib>

#include "core/launchers.hpp"

namespace tally::detail {
namespace {

using namespace std::chrono_literals;

// A debugger stops at an abort, and a core file shows where it was.
void abort_if_debugging() {
  if (environment("SHMEM_DEBUG") || environment("SMA_DEBUG")) std::abort();
}

}  // namespace

job::job(int pe, std::vector<int> machines, board shared, std::unique_ptr<network> wire)
    : pe_(pe),
      machines_(std::move(machines)),
      machine_(std::move(shared)),
      wire_(std::move(wire)),
      links_(machines_.size()) {
  int next = 0;
  for (const int machine : machines_) slots_.push_back(machine == machine_of(pe) ? next++ : -1);
  status().pe = pe;
  status().process = getpid();
  ++status().programs;
  status().state = pe_state::running;
  machine_.add_cpus();
}

bool job::is_gone(int pe) const {
  const int slot = slot_of(pe);
  if (slot < 0) return has_departed(pe);
  const pe_status& other = machine().status(slot);
  // A script may be about to start that PE's next program.
  return other.state == pe_state::reaped ||
         (other.state == pe_state::left && other.programs >= status().programs);
}

void job::abort_machines(int status) const {
  if (!wire_) return;
  std::this_thread::sleep_for(100ms);  // for the other PEs to flush their output
  wire_->abort(status);
}

void job::fail(std::string_view message) const {
  (void)std::fflush(stdout);
  if (machine_.claim_ending({slot_of(pe_), EXIT_FAILURE})) {
    tell_user(message);
    machine_.announce_ending();
    flush_output();
    abort_if_debugging();
    abort_machines(EXIT_FAILURE);
  } else {
    flush_output();
    // Under MPI, exiting first would hide the cause.
    if (machine_.await_ending(1s) && wire_) std::this_thread::sleep_for(1s);
  }
  _exit(EXIT_FAILURE);
}

void job::end_others(int status) const {
  flush_output();
  machine_.claim_ending({slot_of(pe_), status});
  machine_.announce_ending();
}

void fail_alone(std::string_view message) {
  (void)std::fflush(stdout);
  tell_user(message);
  flush_output();
  abort_if_debugging();
  _exit(EXIT_FAILURE);
}

}  // namespace tally::detail
