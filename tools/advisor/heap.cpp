#include "heap.hpp"

#include <malloc.h>
#include <sys/mman.h>

#include <cstdlib>
#include <memory>

namespace tally::advisor {

// By default, a thread's heap grows a page at a time, and the faults take a tenth of a long run.
// This keeps one heap that never shrinks, and asks for huge pages. Only those in use take memory.
void prepare_heap() {
#ifdef __GLIBC__
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  std::size_t bytes = std::size_t{256} << 20;
  // NOLINTBEGIN(concurrency-mt-unsafe): there is one thread
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
  // NOLINTEND(concurrency-mt-unsafe)
  void* const block = std::malloc(bytes);
  void* start = block;
  if (block != nullptr && std::align(huge_page, huge_page, start, bytes) != nullptr) {
    madvise(start, bytes - huge_page, MADV_HUGEPAGE);
  }
  std::free(block);
#endif
}

}  // namespace tally::advisor
