#include <random>

#include "shmem/pes.hpp"

namespace tally::test {
namespace {

// shmem_test.py sets it.
constexpr std::size_t heap_size = 64 << 20;

TEST(heap, gives_null_on_every_pe_when_it_is_full_and_stays_usable) {
  EXPECT_EQ(shmem_malloc(0), nullptr);
  EXPECT_EQ(shmem_malloc(heap_size + 1), nullptr);
  EXPECT_EQ(shmem_malloc(SIZE_MAX), nullptr);
  EXPECT_EQ(shmem_calloc(SIZE_MAX / 2 + 2, 2), nullptr);
  void* all = shmem_malloc(heap_size);
  EXPECT_NE(all, nullptr);
  EXPECT_EQ(shmem_malloc(1), nullptr);
  EXPECT_EQ(shmem_realloc(all, heap_size + 1), nullptr);
  shmem_free(all);
}

TEST(heap, aligns_and_clears) {
  for (const std::size_t size : {100UL, 300'001UL}) {
    const symmetric<char> before(1);
    auto* dirty = static_cast<char*>(shmem_malloc(size));
    std::fill_n(dirty, size, 1);
    shmem_free(dirty);
    EXPECT_EQ(std::ranges::count(symmetric<char>(size).values(), 0), size);
  }
  const symmetric<char> before(1);
  for (const std::size_t alignment : {8UL, 4096UL, 1UL << 22}) {
    void* block = shmem_align(alignment, 1);
    EXPECT_NE(block, nullptr);
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(block) % alignment, 0U);
    shmem_free(block);
  }
}

// Blocks that overlapped, or lay at different offsets on different PEs, would lose their marks.
TEST(heap, keeps_blocks_apart_and_joins_their_gaps) {
  struct block {
    char* data = nullptr;
    std::size_t size = 0;
  };
  std::vector<block> blocks(20);
  std::mt19937 random(1);
  for (int step = 0; step < 150; ++step) {
    const std::size_t k = random() % blocks.size();
    const std::size_t size = random() % 4 == 0 ? 0 : random() % 5000;
    block& chosen = blocks[k];
    chosen.data = static_cast<char*>(shmem_realloc(chosen.data, size));
    const std::vector marks(size, static_cast<char>(k + 1));
    const std::size_t kept = std::min(size, std::exchange(chosen.size, size));
    EXPECT_TRUE(std::equal(chosen.data, chosen.data + kept, marks.begin())) << step;
    shmem_put(chosen.data, marks.data(), size, next());
  }
  for (const block& each : blocks) shmem_free(each.data);
  void* all = shmem_malloc(heap_size);
  EXPECT_NE(all, nullptr);
  shmem_free(all);
}

}  // namespace
}  // namespace tally::test
