// Threads with stacks deep enough for the syntax trees and call chains of generated code.
#pragma once

#include <cstddef>
#include <functional>

namespace tally::advisor {

// How many this process may run on.
std::size_t usable_cores();

// Calls `work` on up to `count` threads at once, and at least on one. It waits for them all, and
// throws what any of them threw.
void on_threads(std::size_t count, const std::function<void()>& work);

}  // namespace tally::advisor
