// What is done to symmetric memory: by a PE of its machine, or by the server for any other.
#pragma once

#include <tally-shmem/commands.h>

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace tally::detail::shmem {

// Calls `work` with a zero of the unsigned type that has 1, 2, 4 or 8 bytes.
template <class Work>
[[gnu::always_inline]] inline auto with_word(std::size_t bytes, const Work& work) {
  if (bytes == 8) return work(std::uint64_t{});
  if (bytes == 4) return work(std::uint32_t{});
  if (bytes == 2) return work(std::uint16_t{});
  return work(std::uint8_t{});
}

constexpr bool is_word(std::size_t bytes) {
  return bytes == 8 || bytes == 4 || bytes == 2 || bytes == 1;
}

// A word is stored once. memmove may store it twice, and so set a flag that its reader has cleared.
inline void copy_bytes(void* to, const void* from, std::size_t bytes) {
  if (is_word(bytes)) {
    with_word(bytes, [&](auto word) {
      std::memcpy(&word, from, sizeof(word));
      std::memcpy(to, &word, sizeof(word));
    });
  } else if (bytes > 0) {
    std::memmove(to, from, bytes);
  }
}

// Elements with gaps between them. A stride is in bytes.
struct elements {
  std::size_t count;
  std::size_t width;
};

inline void copy_strided(std::byte* to, std::ptrdiff_t to_stride, const std::byte* from,
                         std::ptrdiff_t from_stride, elements all) {
  for (std::ptrdiff_t k = 0; k < static_cast<std::ptrdiff_t>(all.count); ++k) {
    copy_bytes(to + (k * to_stride), from + (k * from_stride), all.width);
  }
}

using tally_shmem::atomic_op;

// On a word of 4 or 8 bytes. Values are bits, so floating-point ones pass through unchanged.
struct atomic_step {
  atomic_op op;
  std::uint64_t operand = 0;
  std::uint64_t expected = 0;
};

// Returns the value from before, except for `set`.
template <class Word>
Word apply(Word* target, const atomic_step& step) {
  const auto operand = static_cast<Word>(step.operand);
  auto expected = static_cast<Word>(step.expected);
  switch (step.op) {
    case atomic_op::read:
      return __atomic_load_n(target, __ATOMIC_SEQ_CST);
    case atomic_op::set:
      __atomic_store_n(target, operand, __ATOMIC_RELEASE);
      return 0;
    case atomic_op::swap:
      return __atomic_exchange_n(target, operand, __ATOMIC_SEQ_CST);
    case atomic_op::add:
      return __atomic_fetch_add(target, operand, __ATOMIC_SEQ_CST);
    case atomic_op::bit_and:
      return __atomic_fetch_and(target, operand, __ATOMIC_SEQ_CST);
    case atomic_op::bit_or:
      return __atomic_fetch_or(target, operand, __ATOMIC_SEQ_CST);
    case atomic_op::bit_xor:
      return __atomic_fetch_xor(target, operand, __ATOMIC_SEQ_CST);
    case atomic_op::compare_swap:
      break;
  }
  __atomic_compare_exchange_n(target, &expected, operand, false, __ATOMIC_SEQ_CST,
                              __ATOMIC_SEQ_CST);
  return expected;
}

// The value from before goes to `fetched`, unless that is null.
inline void apply(std::byte* target, std::size_t width, const atomic_step& step, void* fetched) {
  const auto on = [&]<class Word>(Word* word) {
    const Word before = apply(word, step);
    if (fetched != nullptr) std::memcpy(fetched, &before, sizeof(before));
  };
  if (width == 8) {
    on(reinterpret_cast<std::uint64_t*>(target));
  } else {
    on(reinterpret_cast<std::uint32_t*>(target));
  }
}

}  // namespace tally::detail::shmem
