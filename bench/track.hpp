// Where the GPU benchmarks run, and how they are timed.
#pragma once

#include <functional>
#include <tally/core.hpp>

#include "contest.hpp"
#include "gpu_peers.hpp"

namespace tally::bench {

// A stream, its timer and the peers' scratch memory.
class track {
 public:
  track();
  ~track();
  track(const track&) = delete;
  track& operator=(const track&) = delete;

  [[nodiscard]] gpu on() const { return on_; }
  workspace peer();

  // From an idle stream to the end of the work, so the time to launch it counts.
  timed_run between_events(std::function<void()> queue_work);

 private:
  gpu on_;
  cudaEvent_t start_ = nullptr;
  cudaEvent_t stop_ = nullptr;
  buffer<char> scratch_;
};

}  // namespace tally::bench
