// The calls that allocate from the symmetric heap.
#include "shmem/allocation.hpp"
#include "shmem/api/define.hpp"

using namespace tally::detail::shmem;

TALLY_DEFINE(void*, shmem_malloc, (size_t size)) {
  TALLY_SITE(shmem_malloc);
  return allocate(here, size);
}

// All the heap is alike, so the hints change nothing.
TALLY_DEFINE(void*, shmem_malloc_with_hints, (size_t size, long /*hints*/)) {
  TALLY_SITE(shmem_malloc_with_hints);
  return allocate(here, size);
}

TALLY_DEFINE(void*, shmem_calloc, (size_t count, size_t size)) {
  TALLY_SITE(shmem_calloc);
  return allocate_zeroed(here, count, size);
}

TALLY_DEFINE(void*, shmem_align, (size_t alignment, size_t size)) {
  TALLY_SITE(shmem_align);
  return allocate_aligned(here, alignment, size);
}

TALLY_DEFINE(void*, shmem_realloc, (void* ptr, size_t size)) {
  TALLY_SITE(shmem_realloc);
  return reallocate(here, ptr, size);
}

TALLY_DEFINE(void, shmem_free, (void* ptr)) {
  TALLY_SITE(shmem_free);
  deallocate(here, ptr);
}

TALLY_DEFINE(void*, shmalloc, (size_t size)) {
  TALLY_SITE(shmalloc);
  return allocate(here, size);
}

TALLY_DEFINE(void*, shmemalign, (size_t alignment, size_t size)) {
  TALLY_SITE(shmemalign);
  return allocate_aligned(here, alignment, size);
}

TALLY_DEFINE(void*, shrealloc, (void* ptr, size_t size)) {
  TALLY_SITE(shrealloc);
  return reallocate(here, ptr, size);
}

TALLY_DEFINE(void, shfree, (void* ptr)) {
  TALLY_SITE(shfree);
  deallocate(here, ptr);
}
