// Hands out a range to CPU threads. OpenMP itself stays inside the compiled library.
#pragma once

#include <tally/core.hpp>

namespace tally::detail {

class shared_work;

// One thread's handle on the work of a call.
class TALLY_API worker {
 public:
  worker(shared_work& work, int thread) : work_(&work), share_(thread) {}

  // The next chunk of indices; an empty one when none are left, or another thread has thrown.
  range next();

  // Exclude the call's other threads, to merge a result.
  void lock();
  void unlock();

 private:
  shared_work* work_;
  int share_;
  int shares_finished_ = 0;
};

// Calls `body` once on each thread, in the default floating-point environment, and rethrows the
// first exception. It uses a thread only if it can give it `grain` indices.
TALLY_API void run_on_threads(cpu on, range indices, index_t grain,
                              void (*body)(const void* context, worker&), const void* context);

template <class Body>
void run_on_threads(cpu on, range indices, index_t grain, const Body& body) {
  const auto call = [](const void* context, worker& w) { (*static_cast<const Body*>(context))(w); };
  run_on_threads(on, indices, grain, call, &body);
}

}  // namespace tally::detail
