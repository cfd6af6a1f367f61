#include "tune/load.hpp"

#include <algorithm>
#include <chrono>
#include <fstream>
#include <thread>

namespace tally::advisor {
namespace {

using namespace std::chrono_literals;

// The fourth field counts the threads that can run now. The averages would count our own trials.
int other_running_threads() {
  std::ifstream load("/proc/loadavg");
  double average = 0;
  int running = 0;
  load >> average >> average >> average >> running;
  return std::max(0, running - 1);
}

}  // namespace

bool is_short_of_cores(int threads) {
  const int cores = static_cast<int>(std::thread::hardware_concurrency());
  // The kernel's own threads run for moments, so one look is not enough.
  for (int look = 0; look < 3; ++look) {
    if (look > 0) std::this_thread::sleep_for(5ms);
    if (other_running_threads() <= std::max(0, cores - threads)) return false;
  }
  return true;
}

}  // namespace tally::advisor
