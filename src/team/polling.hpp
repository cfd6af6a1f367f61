// The pace of a thread that polls for work, where nothing can wake it.
#pragma once

#include <algorithm>

#include "team/system.hpp"

namespace tally::detail {

// Set it on a thread that shares its core with ones that spin, as SYCL's work-items do. To yield
// would give those a whole time slice, where a thread that wakes from a nap goes before them.
inline thread_local bool is_among_spinners = false;

inline void give_way() {
  if (is_among_spinners) {
    std::this_thread::sleep_for(std::chrono::microseconds(1));
  } else {
    std::this_thread::yield();
  }
}

// Work comes in bursts, so it sleeps for longer the longer there has been none.
class idle_poller {
 public:
  void after_poll(bool found_work) {
    using namespace std::chrono_literals;
    if (found_work) {
      last_busy_ = clock::now();
    } else if (const clock::duration idle = clock::now() - last_busy_; idle < 200us) {
      give_way();
    } else {
      std::this_thread::sleep_for(std::min<clock::duration>(idle / 16, 1ms));
    }
  }

 private:
  clock::time_point last_busy_ = clock::now();
};

}  // namespace tally::detail
