// The memory that the PEs of one machine share with each other and with `tally run`: how each is
// doing, whether the job is ending, and their mailboxes and gates.
//
// It has no name in any file system, so it goes with the last process that holds it. A PE's `slot`
// is its number among those of the machine.
#pragma once

#include <sched.h>

#include <optional>

#include "team/gate.hpp"
#include "team/mailbox.hpp"
#include "team/system.hpp"

namespace tally::detail {

enum class pe_state : std::uint8_t {
  starting,  // it has not joined yet
  running,
  left,    // its program has ended, though a script may start another
  reaped,  // the process that `tally run` started has ended
};

// Written by one thread of a PE, once it has waited for a while.
struct wait_note {
  std::atomic<bool> claimed;
  std::atomic<clock::rep> since;     // 0 until the rest is written
  std::atomic<int> awaited;          // a PE, or -1 for any
  std::atomic<std::uint64_t> polls;  // how often it has looked in vain
  std::atomic<bool> only_thread;     // so nothing else in the PE can end a wait
  char call[200];
};

struct alignas(64) pe_status {
  std::atomic<int> pe;
  std::atomic<pid_t> process;
  std::atomic<pe_state> state;
  std::atomic<int> programs;  // how many have joined as this PE
  wait_note wait;
};

// How a job ends early. The first to claim it tells the user, and then announces it.
struct ending {
  int slot;  // or -1 for the launcher, or another machine
  int status;
};

class TALLY_API board {
 public:
  static constexpr int most_pes = 4096;

  // `launcher` is the process whose death ends the job, or 0.
  board(int count, pid_t launcher);

  // How another process of this user finds it.
  struct address {
    pid_t process;
    int file;
    std::uint64_t secret;  // tells it from whatever else has that number
  };
  [[nodiscard]] address where() const;
  static std::optional<board> find(const address& at);

  [[nodiscard]] int count() const { return header_->count; }
  [[nodiscard]] pid_t launcher() const { return header_->launcher; }
  [[nodiscard]] pe_status& status(int slot) const { return statuses_[slot]; }
  [[nodiscard]] mailbox& mail(int from, int to) const { return pair_of(from, to).box; }
  [[nodiscard]] gate_side gate_to(int own, int other) const {
    return {pair_of(std::min(own, other), std::max(own, other)).meeting_place, own > other};
  }

  // The file past `size()` is for symmetric memory.
  [[nodiscard]] const descriptor& file() const { return file_; }
  [[nodiscard]] std::size_t size() const { return size_for(count()); }

  bool claim_ending(ending how) const;  // NOLINT(modernize-use-nodiscard): the loser need not ask
  void announce_ending() const;
  [[nodiscard]] std::optional<ending> claimed_ending() const;
  // Returns whether it has been announced.
  [[nodiscard]] bool await_ending(std::chrono::milliseconds limit) const;

  // Whether the caller is the one to report a long wait, with no other report in this long.
  [[nodiscard]] bool claim_report(clock::duration quiet) const;

  // Adds this thread's CPUs to those of the machine's PEs.
  void add_cpus() const;
  // Rounded up.
  [[nodiscard]] int pes_per_cpu() const;

 private:
  struct header {
    std::uint64_t secret;
    int format;
    int count;
    pid_t launcher;
    std::atomic<std::uint32_t> announced;
    std::atomic<std::uint64_t> ending;
    std::atomic<clock::rep> last_report;
    std::atomic<std::uint64_t> cpus[CPU_SETSIZE / 64];
  };

  struct pe_pair {
    gate meeting_place;
    mailbox box;
  };

  board(descriptor file, int count);
  [[nodiscard]] pe_pair& pair_of(int from, int to) const { return pairs_[to * count() + from]; }
  static std::size_t pairs_at(int count);
  static std::size_t size_for(int count);

  descriptor file_;
  shared_mapping memory_;
  header* header_;
  pe_status* statuses_;
  pe_pair* pairs_;
};

// As `tally run` passes it on, in the environment.
TALLY_API std::string to_text(const board::address& at);
std::optional<board::address> address_in(const std::string& text);

}  // namespace tally::detail
