// Defines the calls of shmem.h, each with its second name from pshmem.h.
#pragma once

#include <pshmem.h>

#include <bit>
#include <type_traits>

#include "shmem/entry.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and lists of parameters

// A body follows.
#define TALLY_DEFINE(result, name, parameters)                        \
  extern "C" result p##name parameters __attribute__((alias(#name))); \
  extern "C" result name parameters

// Declares `here`, the site of the call that it stands in.
#define TALLY_SITE_WITH(width, name, context)                        \
  static constexpr tally::detail::shmem::entry called{width, #name}; \
  const tally::detail::shmem::site here { &called, context }
#define TALLY_SITE(name) TALLY_SITE_WITH(1, name, SHMEM_CTX_DEFAULT)

// For the tables of tally-shmem/families.h. A call goes to `on` and its generic name, as in on_put.
#define TALLY_DEFINE_TYPED(bytes, result, name, op, parameters, arguments) \
  TALLY_DEFINE(result, shmem##name, parameters) {                          \
    TALLY_SITE_WITH(bytes, shmem##name, SHMEM_CTX_DEFAULT);                \
    return tally::detail::shmem::on##op(here, TALLY_SHMEM_LIST arguments); \
  }
#define TALLY_DEFINE_TYPED_BOTH(bytes, result, name, op, parameters, arguments) \
  TALLY_DEFINE_TYPED(bytes, result, name, op, parameters, arguments)            \
  TALLY_DEFINE(result, shmem_ctx##name, TALLY_SHMEM_AFTER_CTX parameters) {     \
    TALLY_SITE_WITH(bytes, shmem_ctx##name, ctx);                               \
    return tally::detail::shmem::on##op(here, TALLY_SHMEM_LIST arguments);      \
  }

// A call that C has under a name which C++ overloads.
#define TALLY_DEFINE_FOR_C(name, same_as)                                           \
  extern "C" [[gnu::visibility("default"),                                          \
               gnu::alias(#same_as)]] decltype(p##same_as) c_##name __asm__(#name), \
      c_p##name __asm__("p" #name)

// NOLINTEND(bugprone-macro-parentheses)

namespace tally::detail::shmem {

// A value of 8 bytes at most, in the low bits.
template <class T>
std::uint64_t bits_of(T value) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<std::make_unsigned_t<T>>(value);
  } else {
    return std::bit_cast<std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>(value);
  }
}

}  // namespace tally::detail::shmem
