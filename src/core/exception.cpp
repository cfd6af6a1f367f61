#include <fmt/core.h>

#include <tally/core.hpp>

#include "core/gpu_memory.hpp"

namespace tally {

exception::exception(failure cause, const std::string& message)
    : std::runtime_error(message), cause_(cause) {}

void detail::throw_no_gpu() {
  throw exception(failure::no_gpu, "no GPU: " + why_no_gpu() + ", or use the CPU");
}

void detail::throw_null_array(index_t size) {
  throw exception(failure::invalid_argument,
                  fmt::format("an array of {} elements starts at a null pointer", size));
}

void detail::throw_out_of_host_memory(std::size_t bytes) {
  throw exception(failure::out_of_memory,
                  fmt::format("out of memory: cannot allocate {} bytes on the host; use a smaller "
                              "array, or compute the terms in a lambda",
                              bytes));
}

}  // namespace tally
