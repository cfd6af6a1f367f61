// How a call from C fails, since no exception may reach its caller.
#pragma once

#include <exception>
#include <new>
#include <tally/core.hpp>

namespace tally::detail::c_interface {

// Prints one line, however many threads fail at once, and aborts.
[[noreturn]] void fail(const char* call, const char* message);

void require_count(const char* call, index_t count);
void require_array(const char* call, const void* array, index_t count);

template <class Body>
auto or_fail(const char* call, const Body& body) noexcept {
  try {
    return body();
  } catch (const std::bad_alloc&) {
    fail(call, "out of memory: use fewer bins, or fewer threads");
  } catch (const std::exception& error) {
    fail(call, error.what());
  }
}

}  // namespace tally::detail::c_interface
