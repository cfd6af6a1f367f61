// Which of the library's many entry points a call came through.
#pragma once

#include <shmem.h>

#include <cstdint>

namespace tally::detail::shmem {

// It holds no pointer, so loading the library relocates none of the thousands.
struct entry {
  std::uint8_t width;  // of an element
  char name[47];
};

// It travels in two registers.
struct site {
  const entry* call;
  shmem_ctx_t ctx;

  [[nodiscard]] const char* name() const { return call->name; }
  [[nodiscard]] std::size_t width() const { return call->width; }
};

}  // namespace tally::detail::shmem
