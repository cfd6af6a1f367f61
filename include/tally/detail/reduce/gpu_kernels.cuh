// The kernels. A reduction is one launch: a source feeds each block's collector, the last block to
// finish gathers the others' states, and a destination takes the result.
#pragma once

#include <tally/detail/core/arrival.cuh>
#include <tally/detail/exact/warp_rounding.cuh>
#include <tally/detail/reduce/gpu_collectors.cuh>

namespace tally::detail {

// This block is one of several that take turns over a slice.
struct block_share {
  std::uint32_t block = 0;
  std::uint32_t blocks = 1;
  // If a source prefers it, blocks may take their later turns from this count, which starts at
  // zero.
  unsigned* turns_taken = nullptr;
};

// Terms computed from their index, `Batch` at a time. That keeps as many loads, or chains of
// arithmetic, in flight.
template <class F, int Batch = 4>
struct index_source {
  static constexpr bool streamed = false;
  // A lambda may cost anything, so spread even a few indices as widely as they go.
  static constexpr std::uint32_t terms_per_block = block_threads;

  F f;

  template <class Recipe, class Collector>
  TALLY_DETAIL_DEVICE void feed(const Recipe& recipe, slice indices, block_share share,
                                Collector& collector) const {
    using term = typename decltype(Recipe::op)::term;
    const auto term_at = [&](std::uint32_t offset) -> term {
      const index_t i = indices.index(offset);
      return recipe.lift(f(i), i);
    };
    constexpr std::uint32_t tile = Batch * block_threads;
    const std::uint32_t stride = share.blocks * tile;
    const std::uint32_t tiled = indices.size - indices.size % stride;
    std::uint32_t first = share.block * tile;
    while (first < tiled) {
      const std::uint32_t round_end =
          min(tiled, first + (Collector::interval / Batch - 1) * stride);
      do {
        add_batch(collector, term_at, first + threadIdx.x,
                  std::make_integer_sequence<std::uint32_t, Batch>{});
        __syncwarp();  // lanes that met a rare path do not rejoin by themselves
        first += stride;
      } while (first < round_end);
      if (first < tiled) collector.drain();
    }
    // The rest, at most a batch for each thread, is spread over all the blocks.
    TALLY_DETAIL_ROLLED
    for (std::uint32_t offset = tiled + share.block * block_threads + threadIdx.x;
         offset < indices.size; offset += share.blocks * block_threads) {
      const term terms[] = {term_at(offset)};
      collector.add(terms);
    }
  }

 private:
  template <class Collector, class TermAt, std::uint32_t... K>
  TALLY_DETAIL_DEVICE static void add_batch(Collector& collector, const TermAt& term_at,
                                            std::uint32_t offset,
                                            std::integer_sequence<std::uint32_t, K...> /*batch*/) {
    const decltype(term_at(offset)) terms[] = {term_at(offset + K * block_threads)...};
    collector.add(terms);
  }
};

// Writes the launch's state where the host can read it.
template <class State>
struct mailbox_destination {
  State* mailbox;

  template <class Collector, class Scratch>
  TALLY_DETAIL_DEVICE void take(const Collector& collector, Scratch* /*scratch*/) const {
    collector.store(*mailbox);
  }
};

// Rounds a sum on the device. Launches before the last leave it in the scratch memory for the next.
template <class T>
struct rounding_destination {
  T* result;
  fault* record;
  bool last_launch;

  template <class Collector, class Scratch>
  TALLY_DETAIL_DEVICE void take(const Collector& collector, Scratch* scratch) const {
    long_sum<T>& sum = collector.held();
    if (!last_launch) {
      if (threadIdx.x == 0) sum.normalize();
      __syncthreads();
      collector.store(scratch->states.copy[0]);
    } else if (threadIdx.x < warp_lanes) {
      const rounded<T> total = round_in_warp(sum);
      if (threadIdx.x == 0) store_or_report(total, *result, record);
    }
  }
};

template <class Recipe, class Source>
using collector_for = gpu_collector<decltype(Recipe::op),
                                    columns_for(decltype(Recipe::op)::real_sums), Source::streamed>;

template <class States>
struct grid_scratch {
  States states;
  unsigned blocks_finished;
  unsigned turns_taken;
};

template <class Recipe, class Source>
using scratch_for = grid_scratch<typename collector_for<Recipe, Source>::scratch>;

// The blocks that a multiprocessor must hold, which limits their registers. Zero leaves it to nvcc.
template <class Recipe, class Source>
inline constexpr int least_resident = 0;

// Returns whether this block is the one that now holds the grid's state. A source may overload it.
template <class Source, class Collector, class Scratch>
TALLY_DETAIL_DEVICE bool meet_other_blocks(const Source& /*source*/, Collector& collector,
                                           Scratch& scratch) {
  collector.publish(scratch.states);
  if (!is_last_block(scratch.blocks_finished)) return false;
  if (threadIdx.x == 0) scratch.turns_taken = 0;
  collector.gather(scratch.states);
  return true;
}

// `scratch` is null if this block is all there is to the reduction.
template <class Recipe, class Source, class Destination>
__global__ void __launch_bounds__(block_threads, (least_resident<Recipe, Source>))
    reduce_kernel(Recipe recipe, Source source, slice indices, scratch_for<Recipe, Source>* scratch,
                  Destination destination) {
  using collector_type = collector_for<Recipe, Source>;
  __shared__ typename collector_type::storage shared;
  collector_type collector(recipe.op, shared);
  __syncthreads();
  source.feed(recipe, indices,
              {blockIdx.x, gridDim.x, scratch != nullptr ? &scratch->turns_taken : nullptr},
              collector);
  collector.finish(indices.size);
  if (scratch != nullptr && !meet_other_blocks(source, collector, *scratch)) return;
  destination.take(collector, scratch);
}

// Indices for each thread, to spread the cost of starting a block.
inline constexpr std::uint32_t for_each_run = 4;

template <class F>
__global__ void __launch_bounds__(block_threads) for_each_kernel(F f, slice indices) {
  const std::uint32_t stride = gridDim.x * block_threads;
  for (std::uint32_t offset = blockIdx.x * block_threads + threadIdx.x; offset < indices.size;
       offset += stride) {
    static_cast<void>(f(indices.index(offset)));
  }
}

}  // namespace tally::detail
