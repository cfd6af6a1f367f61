// Which of the library's many entry points a call came through.
#pragma once

#include <shmem.h>

#include "team/call.hpp"

namespace tally::detail::shmem {

// It holds no pointer, so loading the library relocates none of the thousands.
struct entry {
  std::uint64_t hash;
  char name[54] = {};
  std::uint8_t width;  // of an element
  std::uint8_t length;

  // PEs take two collective calls for the same if their hashes agree.
  constexpr entry(std::uint8_t bytes, call_name title)
      : hash(title.hash),
        width(bytes),
        length(static_cast<std::uint8_t>(title.text.copy(name, sizeof(name) - 1))) {}
};

// It travels in two registers.
struct site {
  const entry* call;
  shmem_ctx_t ctx;

  [[nodiscard]] const char* name() const { return call->name; }
  [[nodiscard]] call_name title() const { return {{call->name, call->length}, call->hash}; }
  [[nodiscard]] std::size_t width() const { return call->width; }
};

}  // namespace tally::detail::shmem
