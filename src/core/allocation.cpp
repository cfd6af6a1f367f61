#include <fmt/core.h>

#include <cstdlib>
#include <cstring>
#include <tally/core.hpp>

#include "core/gpu_memory.hpp"

namespace tally::detail {
namespace {

constexpr std::size_t cache_line = 64;

std::size_t bytes_for(index_t count, std::size_t element_size) {
  index_t bytes = 0;
  if (__builtin_mul_overflow(count, element_size, &bytes)) {
    throw exception(failure::out_of_memory,
                    fmt::format("out of memory: no machine holds {} elements of {} bytes; use a "
                                "smaller array, or compute the terms in a lambda",
                                count, element_size));
  }
  return static_cast<std::size_t>(bytes);
}

}  // namespace

allocation::allocation(any on, index_t count, std::size_t element_size, std::size_t alignment,
                       const void* values)
    : on_(on), count_(count), bytes_(bytes_for(count, element_size)) {
  if (on.is_gpu()) {
    data_ = block_ = allocate_on_gpu(*on.as_gpu(), bytes_, values);
    return;
  }
  if (bytes_ == 0) return;
  if (values != nullptr) require_reachable(on, values, "tally::buffer");
  // calloc leaves large blocks untouched, so each page lands near the thread that first writes it.
  alignment = greater(alignment, cache_line);
  std::size_t space = bytes_ + alignment;
  void* start = block_ = std::calloc(space, 1);
  if (block_ == nullptr) throw_out_of_host_memory(bytes_);
  data_ = std::align(alignment, bytes_, start, space);
  if (values != nullptr) std::memcpy(data_, values, bytes_);
}

allocation::~allocation() {
  if (on_.is_gpu()) {
    free_on_gpu(*on_.as_gpu(), block_);
  } else {
    std::free(block_);
  }
}

void allocation::copy_to_host(void* destination) const {
  copy_bytes(on_, "tally::buffer::to_host", destination, data_, bytes_);
}

void copy_bytes(any on, const char* call, void* destination, const void* source,
                std::size_t bytes) {
  if (bytes == 0) return;
  if (on.is_gpu()) {
    copy_with_gpu(*on.as_gpu(), call, destination, source, bytes);
  } else {
    std::memcpy(destination, source, bytes);
  }
}

void require_reachable(any on, const void* address, const char* call) {
  if (address == nullptr) {
    throw exception(failure::invalid_argument, fmt::format("{} was given a null pointer", call));
  }
  if (on.is_gpu()) {
    require_reachable_from_gpu(*on.as_gpu(), address, call);
  } else if (is_only_on_gpu(address)) {
    throw exception(failure::invalid_argument,
                    fmt::format("{} on the CPU was given GPU memory: run it on tally::gpu, or "
                                "copy the data back with to_host()",
                                call));
  }
}

}  // namespace tally::detail
