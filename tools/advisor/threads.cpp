#include "threads.hpp"

#include <pthread.h>
#include <sched.h>

#include <exception>
#include <vector>

namespace tally::advisor {
namespace {

// Clang and the analysis recurse once for each term of a sum, and each call of a chain.
// Only the pages that they touch take memory.
constexpr std::size_t bytes_for_all_stacks = std::size_t{1} << 30;

struct worker {
  const std::function<void()>* work = nullptr;
  pthread_t thread{};
  std::exception_ptr failure;
};

void* run(void* given) {
  worker& self = *static_cast<worker*>(given);
  try {
    (*self.work)();
  } catch (...) {
    self.failure = std::current_exception();
  }
  return nullptr;
}

bool start(worker& each, std::size_t stack_bytes) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  const bool started = pthread_attr_setstacksize(&attributes, stack_bytes) == 0 &&
                       pthread_create(&each.thread, &attributes, run, &each) == 0;
  pthread_attr_destroy(&attributes);
  return started;
}

}  // namespace

std::size_t usable_cores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0) return 1;
  return static_cast<std::size_t>(CPU_COUNT(&cores));
}

void on_threads(std::size_t count, const std::function<void()>& work) {
  std::vector<worker> workers(count, {&work, {}, nullptr});
  std::size_t started = 0;
  while (started < count && start(workers[started], bytes_for_all_stacks / count)) ++started;
  // Where the address space is limited, the caller's own stack has to do.
  if (started == 0) work();
  for (std::size_t i = 0; i < started; ++i) pthread_join(workers[i].thread, nullptr);
  for (const worker& each : workers) {
    if (each.failure) std::rethrow_exception(each.failure);
  }
}

}  // namespace tally::advisor
