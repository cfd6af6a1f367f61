// Allocation from the symmetric heap. The barrier in each call compares the PEs' arguments.
#pragma once

#include "shmem/entry.hpp"

namespace tally::detail::shmem {

// Each gives null for no bytes, and when the heap is full.
void* allocate(site in, std::size_t size);
void* allocate_aligned(site in, std::size_t alignment, std::size_t size);
void* allocate_zeroed(site in, std::size_t count, std::size_t size);
void* reallocate(site in, void* ptr, std::size_t size);
void deallocate(site in, void* ptr);

}  // namespace tally::detail::shmem
