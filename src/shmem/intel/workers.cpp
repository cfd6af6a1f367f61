#include "shmem/intel/workers.hpp"

#include <bit>
#include <condition_variable>

#include "shmem/departure_notice.hpp"
#include "shmem/intel/session.hpp"
#include "team/polling.hpp"

namespace tally::detail::shmem {
namespace {

using intel::kind_of_command;
using intel::ticket;

template <class... Commands>
void serve_as_one_of(ticket& asked) {
  ((asked.kind == kind_of_command<Commands>
        ? void(asked.result = intel::execute(*std::bit_cast<const Commands*>(asked.command)))
        : void()),
   ...);
}

// The ticket is gone once its work-item has seen that it is done.
void serve(ticket& asked) {
  serve_as_one_of<tally_shmem::transfer, tally_shmem::update, tally_shmem::watch,
                  tally_shmem::collective, tally_shmem::ordering, intel::query>(asked);
  std::atomic_ref(asked.is_done) = 1;
}

bool may_wait_for_others(const ticket& asked) {
  return asked.kind == kind_of_command<tally_shmem::collective> ||
         (asked.kind == kind_of_command<tally_shmem::watch> &&
          std::bit_cast<const tally_shmem::watch*>(asked.command)->waits);
}

// Each wait has a thread to itself, since it may wait for what a later ticket does.
class waiting_room {
 public:
  void add(ticket& asked) {
    const std::scoped_lock lock(mutex_);
    queue_.push_back(&asked);
    if (queue_.size() > idle_) {
      ++idle_;
      background_thread([this] { work(); }).detach();
    }
    changed_.notify_one();
  }

 private:
  void work() {
    is_among_spinners = true;
    for (std::unique_lock lock(mutex_);; ++idle_) {
      changed_.wait(lock, [this] { return !queue_.empty(); });
      ticket& asked = *queue_.front();
      queue_.pop_front();
      --idle_;
      lock.unlock();
      serve(asked);
      lock.lock();
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<ticket*> queue_;
  std::size_t idle_ = 0;
};

// A work-item has one ticket at a time, so their order does not matter.
void dispatch(intel::page& shared) {
  is_among_spinners = true;
  waiting_room waits;
  departure_notice departures;
  for (idle_poller idle;;) {
    auto* next = std::bit_cast<ticket*>(std::atomic_ref(shared.tickets).exchange(0));
    const bool found_work = next != nullptr;
    while (next != nullptr) {
      ticket& asked = *std::exchange(next, std::bit_cast<ticket*>(next->next));
      if (may_wait_for_others(asked)) {
        waits.add(asked);
      } else {
        serve(asked);
      }
    }
    if (std::atomic_ref(shared.heap_size) != 0) departures.look(ever_started()->pes);
    idle.after_poll(found_work);
  }
}

}  // namespace

void start_workers(intel::page& shared) {
  background_thread([&shared] { dispatch(shared); }).detach();
}

}  // namespace tally::detail::shmem
