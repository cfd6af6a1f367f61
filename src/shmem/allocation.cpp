#include "shmem/allocation.hpp"

#include <fmt/core.h>

#include <bit>

#include "shmem/settings.hpp"
#include "shmem/site.hpp"

namespace tally::detail::shmem {
namespace {

// A smaller block keeps its pages when it is freed, since the next one is likely to use them.
constexpr size_t least_released = 32 << 20;
// From here on, dropping a block's pages is the cheaper way to clear it.
constexpr size_t least_dropped = 256 << 10;

void meet(const call& what) { running->barrier(running->teams.world(), what); }

// Many programs do not check for null, and crash on it later.
void explain_null(site in, size_t size) {
  static bool told = false;
  if (std::exchange(told, true) || running->pes.pe() != 0) return;
  tell_user(fmt::format(
      "{} returns null for {} bytes: the symmetric heap has {}, and its largest free block {}; "
      "set its size with `tally run --heap` or {}",
      in.name(), size, running->memory.heap().size, running->blocks.largest_gap(),
      heap_size_variable()));
}

std::byte* take_block(site in, size_t size, size_t alignment = heap_blocks::granule) {
  runtime& own = runtime_for(in);
  if (alignment > own.memory.heap_alignment()) return nullptr;
  if (const auto offset = own.blocks.allocate(size, alignment)) {
    return own.memory.heap().start + *offset;
  }
  explain_null(in, size);
  return nullptr;
}

struct block {
  size_t offset;
  std::span<std::byte> bytes;
};

block block_at(site in, void* ptr) {
  const runtime& own = runtime_for(in);
  const size_t offset = own.memory.heap().distance_to(ptr);
  if (const auto size = own.blocks.size_of(offset)) {
    return {offset, {static_cast<std::byte*>(ptr), *size}};
  }
  refuse(in, fmt::format("ptr = {} is no block of the symmetric heap: it was freed before, or did "
                         "not come from it",
                         ptr));
}

void release_if_large(std::span<std::byte> bytes) {
  if (bytes.size() >= least_released) (void)running->memory.release(bytes);
}

void give_back(const block& old) {
  release_if_large(old.bytes);
  running->blocks.free(old.offset);
}

void clear(std::span<std::byte> all) {
  const std::span<std::byte> dropped =
      all.size() >= least_dropped ? running->memory.release(all) : all.first(0);
  std::fill(all.data(), dropped.data(), std::byte{});
  std::fill(dropped.data() + dropped.size(), all.data() + all.size(), std::byte{});
}

}  // namespace

void* allocate(site in, size_t size) {
  runtime_for(in);
  if (size == 0) return nullptr;
  meet({in.name(), {{{"size", size}}}});
  return take_block(in, size);
}

void* allocate_aligned(site in, size_t alignment, size_t size) {
  runtime_for(in);
  if (size == 0) return nullptr;
  if (!std::has_single_bit(alignment)) {
    refuse(in, fmt::format("alignment = {} is not a power of two", alignment));
  }
  meet({in.name(), {{{"alignment", alignment}, {"size", size}}}});
  return take_block(in, size, alignment);
}

void deallocate(site in, void* ptr) {
  if (ptr == nullptr || is_exiting()) return;
  const block old = block_at(in, ptr);
  meet({in.name(), {{{"offset of ptr", old.offset}}}});
  give_back(old);
}

void* reallocate(site in, void* ptr, size_t size) {
  if (ptr == nullptr) return allocate(in, size);
  if (size == 0) {
    deallocate(in, ptr);
    return nullptr;
  }
  const block old = block_at(in, ptr);
  const call what{in.title(), {{{"offset of ptr", old.offset}, {"size", size}}}};
  meet(what);
  std::byte* result = old.bytes.data();
  if (running->blocks.resize(old.offset, size)) {
    release_if_large(old.bytes.subspan(std::min(size, old.bytes.size())));
  } else if (result = take_block(in, size); result != nullptr) {
    std::ranges::copy(old.bytes, result);
    give_back(old);
  }
  meet(what);
  return result;
}

void* allocate_zeroed(site in, size_t count, size_t size) {
  runtime_for(in);
  if (count == 0 || size == 0) return nullptr;
  const size_t bytes = count > SIZE_MAX / size ? SIZE_MAX : count * size;
  std::byte* const result = take_block(in, bytes);
  if (result != nullptr) clear({result, bytes});
  meet({in.name(), {{{"count", count}, {"size", size}}}});
  return result;
}

}  // namespace tally::detail::shmem
