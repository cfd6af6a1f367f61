// Every wait of a PE goes through here, so that none is silent or without end.
#pragma once

#include "team/call.hpp"
#include "team/job.hpp"

namespace tally::detail {

// It spins briefly, then yields, then sleeps. Nothing has to wake it, so a put is only a store.
class waiter {
 public:
  // If one of the `needed` PEs is gone, the wait ends the job. It refers to all its arguments.
  waiter(const job& pes, const call& what, std::span<const int> needed)
      : job_(&pes), call_(&what), needed_(needed), spins_(pes.crowded ? 0 : most_spins) {}
  ~waiter() {
    if (note_ != nullptr) withdraw();
  }
  waiter(const waiter&) = delete;
  waiter& operator=(const waiter&) = delete;

  // Call it after each look in vain. `awaited` is a PE, or -1 for any.
  void pause(int awaited = -1) {
    if (spins_ > 0 && job_->chore.load(std::memory_order_relaxed) == nullptr) {
      spins_ -= job_->spans_machines() ? spins_per_mpi_poll : 1;
      relax();
    } else {
      rest(awaited);
    }
  }

  // Something has come, though not all.
  void progress() {
    if (start_ != clock::time_point{}) start_again();
  }

  // For a transfer, which moves only while MPI is polled.
  void stay_awake() { awake_ = std::chrono::milliseconds(500); }

  // Shows the wait on the board now, rather than once it is long.
  void show(int awaited);

 private:
  // About 10 us on Zen 3 and Sapphire Rapids: well over a barrier, and well under a time slice.
  static constexpr int most_spins = 400;
  // A look through MPI takes as long as a few spins in shared memory, and far longer over TCP.
  static constexpr int spins_per_mpi_poll = 10;

  static void relax() {
#ifdef __x86_64__
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    asm volatile("yield");
#endif
  }

  void rest(int awaited);
  void start_again();
  void describe() const;
  void withdraw();
  void check_others(clock::duration waited);
  [[nodiscard]] int gone_pe() const;

  const job* job_;
  const call* call_;
  std::span<const int> needed_;
  int spins_;
  int checks_with_pe_gone_ = 0;
  clock::time_point start_;
  clock::duration awake_ = std::chrono::milliseconds(2);
  clock::duration next_check_{};
  clock::duration last_report_{};
  wait_note* note_ = nullptr;
};

// How long a wait lasts before it is reported; zero for never. It throws for a bad setting.
clock::duration wait_report_time();

}  // namespace tally::detail
