// Defines the calls of shmem.h, each with its second name from pshmem.h.
#pragma once

#include <pshmem.h>
#include <tally-shmem/commands.h>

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

using tally_shmem::bits_of;

}  // namespace tally::detail::shmem
