// The host thread that attends to a PE's kernels. It passes their requests on, ends the job at
// their faults, and watches over their long waits as over the host's. It makes no call to CUDA.
#pragma once

#include <map>
#include <tally/exact.hpp>

#include "shmem/client.hpp"
#include "shmem/gpu/copies.hpp"
#include "team/waiter.hpp"

namespace tally::detail::shmem {

class attendant {
 public:
  attendant(device::front_desk& desk, const device::state& own);
  ~attendant() { stop(); }
  attendant(const attendant&) = delete;
  attendant& operator=(const attendant&) = delete;

  void stop();
  // Returns once it has passed on all that finished kernels asked.
  void catch_up();
  // What a stream writes to the desk while it is held in that call.
  std::uint32_t number_for(const char* name);
  // It changes whenever a kernel says that it has been waiting for long.
  [[nodiscard]] device::word last_beat() const { return std::atomic_ref(desk_->wait.beat); }
  [[nodiscard]] bool is_stream_held_long() const;

 private:
  struct long_wait {
    std::string name;
    int awaited;
    device::word first_beat;  // 0 for a stream's
    call what;
    waiter wait;

    long_wait(std::string call_name, int pe, device::word beat);
  };

  void run();
  [[nodiscard]] bool is_posted(device::word ticket) const;
  // Returns whether there were any.
  bool serve_requests();
  client::ticket serve(device::message& asked);
  void look_at_waits();

  device::front_desk* desk_;
  const device::state* own_;
  std::mutex serving_;
  device::word next_ = 0;
  std::map<std::uint64_t, accumulator<double>> sums_;

  std::mutex naming_;
  std::vector<std::string> names_;
  std::optional<long_wait> watched_;
  device::word last_beat_ = 0;
  clock::time_point last_beat_at_;
  clock::time_point next_look_;

  std::atomic<bool> stopped_ = false;
  std::thread thread_;
};

}  // namespace tally::detail::shmem
