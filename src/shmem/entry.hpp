// Which of the library's many entry points a call came through.
#pragma once

#include <shmem.h>

#include "team/call.hpp"

namespace tally::detail::shmem {

// It holds no pointer, so loading the library relocates none of the thousands.
struct entry {
  std::uint64_t hash;
  std::uint8_t width;  // of an element
  std::uint8_t length;
  char name[46] = {};

  consteval entry(std::uint8_t bytes, std::string_view text)
      : hash(call_name(text).hash), width(bytes), length(static_cast<std::uint8_t>(text.size())) {
    for (std::size_t k = 0; k < text.size(); ++k) name[k] = text[k];
    name[text.size()] = '\0';  // a name that is too long does not compile
  }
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
