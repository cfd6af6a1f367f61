// The library's own plain loops on the CPU's threads.
#pragma once

#include <mutex>
#include <optional>
#include <tally/detail/core/threads.hpp>

namespace tally::detail {

template <class Body>
void for_each_chunk(cpu on, index_t count, index_t grain, const Body& body) {
  run_on_threads(on, {0, count}, grain, [&](worker& thread) {
    for (range chunk = thread.next(); chunk.size() > 0; chunk = thread.next()) body(chunk);
  });
}

template <class Visit>
void for_each_index(cpu on, index_t count, index_t grain, const Visit& visit) {
  for_each_chunk(on, count, grain, [&](range chunk) {
    for (index_t i = chunk.first; i < chunk.last; ++i) visit(i);
  });
}

// The least index under `count` that `is_it`. It is made for finding none.
template <class Predicate>
std::optional<index_t> first_index(cpu on, index_t count, index_t grain, const Predicate& is_it) {
  std::optional<index_t> first;
  run_on_threads(on, {0, count}, grain, [&](worker& thread) {
    for (range chunk = thread.next(); chunk.size() > 0; chunk = thread.next()) {
      const Predicate local = is_it;
      int found = 0;
      for (index_t i = chunk.first; i < chunk.last; ++i) found |= local(i) ? 1 : 0;
      if (found == 0) continue;
      while (!local(chunk.first)) ++chunk.first;
      const std::scoped_lock<worker> merging(thread);
      first = lesser(first.value_or(count), chunk.first);
    }
  });
  return first;
}

}  // namespace tally::detail
