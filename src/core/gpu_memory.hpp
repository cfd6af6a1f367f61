// GPU memory, for the parts of core that are compiled with and without CUDA.
#pragma once

#include <tally/core.hpp>

namespace tally::detail {

// Says why there is none.
[[noreturn]] void throw_no_gpu();

// Copies `values`, or fills with zeros if that is null. Zero bytes give null.
void* allocate_on_gpu(gpu on, std::size_t bytes, const void* values);
void free_on_gpu(gpu on, void* address) noexcept;
void copy_with_gpu(gpu on, const char* name, void* destination, const void* source,
                   std::size_t bytes);

void require_reachable_from_gpu(gpu on, const void* address, const char* call);

// False until tally has used a GPU: asking would start CUDA in a program that may not want it.
bool is_only_on_gpu(const void* address);

}  // namespace tally::detail
