// The source that streams an array at the speed of memory.
#pragma once

#include <tally/detail/reduce/gpu_kernels.cuh>
#include <tally/reduce/scalar.hpp>

namespace tally::detail {

// The tiles that fall to one block. Of a long array, each block takes the next run that nobody has.
// That keeps the GPU's reads close together, and its blocks ending together.
class tile_turns {
 public:
  TALLY_DETAIL_DEVICE tile_turns(block_share share, std::uint32_t tiles)
      : taken_(tiles >= least_runs * run * share.blocks ? share.turns_taken : nullptr),
        blocks_(share.blocks),
        tile_(taken_ != nullptr ? share.block * run : share.block) {
    if (taken_ != nullptr && threadIdx.x == 0) ticket_ = atomicAdd(taken_, 1U);
  }

  [[nodiscard]] TALLY_DETAIL_DEVICE std::uint32_t tile() const { return tile_; }

  // The whole block calls it, while its loads are under way, which hides the barrier. The ticket
  // was asked for a run ago, so nothing waits for that.
  TALLY_DETAIL_DEVICE void advance() {
    tile_ += taken_ != nullptr ? 1 : blocks_;
    if (taken_ == nullptr || tile_ % run != 0) return;
    __shared__ std::uint32_t posted[2];  // in turn, so that one barrier is enough
    side_ ^= 1;
    if (threadIdx.x == 0) {
      posted[side_] = ticket_;
      ticket_ = atomicAdd(taken_, 1U);
    }
    __syncthreads();
    tile_ = (blocks_ + posted[side_]) * run;
  }

 private:
  // Atomics on one address come 4 ns apart, and an H200 reads a tile in less. There runs of four
  // gain 2% over fixed turns, runs of two nothing, and single tiles lose 10%.
  static constexpr std::uint32_t run = 4;
  // With fewer for each block, those that it holds in advance would unbalance them.
  static constexpr std::uint32_t least_runs = 12;

  unsigned* taken_;
  std::uint32_t blocks_;
  std::uint32_t tile_;
  std::uint32_t ticket_ = 0;
  std::uint32_t side_ = 0;
};

// Reads tiles with 16-byte loads, and asks for the next tile before it adds this one.
template <class T>
struct array_source {
  static constexpr int terms_in_load = sizeof(uint4) / sizeof(T);
  // On an H200, four are as fast as eight, and 1% faster than two.
  static constexpr int loads = sizeof(T) >= 4 ? 4 : 2;
  static constexpr std::uint32_t loads_in_tile = loads * block_threads;

  static constexpr bool streamed = true;
  static constexpr std::uint32_t terms_per_block = loads_in_tile * terms_in_load;

  const T* data;

  template <class Recipe, class Collector>
  TALLY_DETAIL_DEVICE void feed(const Recipe& recipe, slice indices, block_share share,
                                Collector& collector) const {
    const index_t first = indices.index(0);
    const auto address = reinterpret_cast<std::uintptr_t>(data + first);
    const auto head =
        min(static_cast<std::uint32_t>((0 - address) % sizeof(uint4) / sizeof(T)), indices.size);
    const std::uint32_t load_count = (indices.size - head) / terms_in_load;
    const auto* body = reinterpret_cast<const uint4*>(data + first + head);

    // The few elements before the first aligned load and after the last.
    const std::uint32_t edge = threadIdx.x + (threadIdx.x < head ? 0 : load_count * terms_in_load);
    if (share.block == 0 && edge < indices.size) {
      const typename decltype(Recipe::op)::term terms[] = {
          recipe.lift(data[first + edge], first + edge)};
      collector.add(terms);
    }

    constexpr int tiles_between_drains = (Collector::interval - 1) / (loads * terms_in_load);
    static_assert(tiles_between_drains > 0);
    const std::uint32_t tile_count = (load_count + loads_in_tile - 1) / loads_in_tile;
    tile_turns turns(share, tile_count);
    tile_part next{};
    // Returns the tile's number. The last tile repeats its last load, so that no branch comes
    // between the loads.
    const auto load_next = [&] {
      const std::uint32_t tile = turns.tile();
      if (tile >= tile_count) return tile;
      const std::uint32_t mine = tile * loads_in_tile + threadIdx.x;
      TALLY_DETAIL_UNROLL
      for (std::uint32_t k = 0; k < loads; ++k) {
        next.loaded[k] = load_once(body + min(mine + k * block_threads, load_count - 1));
      }
      turns.advance();
      return tile;
    };
    int tiles = 0;
    for (std::uint32_t tile = load_next(); tile < tile_count;) {
      const std::uint32_t mine = tile * loads_in_tile + threadIdx.x;
      [[maybe_unused]] const bool is_whole = tile < load_count / loads_in_tile;
      const tile_part current = next;
      __syncwarp();  // lanes that met a rare path do not rejoin by themselves
      tile = load_next();
      if (tiles++ == tiles_between_drains) {
        collector.drain();
        tiles = 1;
      }
      // With no branch between them, a plain sum's terms overlap.
      if constexpr (real<T> && std::is_same_v<Recipe, sum_recipe<T>>) {
        if (is_whole) {
          T terms[loads * terms_in_load];
          memcpy(terms, &current, sizeof terms);
          collector.add(terms);
          continue;
        }
      }
      TALLY_DETAIL_UNROLL
      for (std::uint32_t k = 0; k < loads; ++k) {
        const std::uint32_t load = mine + k * block_threads;
        if (load < load_count) {
          add_loaded(recipe, collector, current.loaded[k],
                     first + head + index_t{load} * terms_in_load,
                     std::make_index_sequence<terms_in_load>{});
        }
      }
    }
  }

 private:
  struct tile_part {
    uint4 loaded[loads];
  };

  TALLY_DETAIL_DEVICE static uint4 load_once(const uint4* address) {
    uint4 x;
    asm volatile("ld.global.nc.L1::no_allocate.v4.u32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(x.x), "=r"(x.y), "=r"(x.z), "=r"(x.w)
                 : "l"(address));
    return x;
  }

  template <class Recipe, class Collector, std::size_t... Lane>
  TALLY_DETAIL_DEVICE static void add_loaded(const Recipe& recipe, Collector& collector,
                                             uint4 loaded, index_t first,
                                             std::index_sequence<Lane...> /*lanes*/) {
    T elements[terms_in_load];
    memcpy(elements, &loaded, sizeof loaded);
    const typename decltype(Recipe::op)::term terms[] = {
        recipe.lift(elements[Lane], first + index_t{Lane})...};
    collector.add(terms);
  }
};

// A plain sum fits in 64 registers, and nvcc would take 76.
template <real T>
inline constexpr int least_resident<sum_recipe<T>, array_source<T>> = 4;

}  // namespace tally::detail
