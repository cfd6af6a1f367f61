// Puts, gets and atomics, for elements of any type.
#pragma once

#include "shmem/entry.hpp"
#include "shmem/operations.hpp"

namespace tally::detail::shmem {

// Whether the caller's own buffer is free when the call returns, or only after a quiet.
enum class finish : std::uint8_t { now, by_quiet };

void put(site in, void* dest, const void* source, std::size_t nelems, int pe, finish when);
void get(site in, void* dest, const void* source, std::size_t nelems, int pe, finish when);
// The element has 8 bytes at most, and is the low bits of `value`.
void put_word(site in, void* dest, std::uint64_t value, int pe);

// Strides count elements.
void put_strided(site in, void* dest, const void* source, std::ptrdiff_t dst, std::ptrdiff_t sst,
                 std::size_t nelems, int pe);
void get_strided(site in, void* dest, const void* source, std::ptrdiff_t dst, std::ptrdiff_t sst,
                 std::size_t nelems, int pe);

// It arrives after this PE's earlier puts to that PE.
void send_signal(site in, const std::uint64_t* sig_addr, std::uint64_t signal, int sig_op, int pe);

// `fetched` may be null, unless it is to finish by a quiet.
void atomic(site in, const void* target, int pe, const atomic_step& step, void* fetched,
            finish when);

}  // namespace tally::detail::shmem
