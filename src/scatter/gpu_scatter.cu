// scatter_add on the GPU.
//
// A first pass finds the bits that the terms span. If a few limbs hold those, each target gets that
// many in one memory sector, and a term is added by one atomic instruction on neighbouring lanes.
// Wider terms are sorted by target, and summed as segments. The host does not wait to learn which,
// so it queues both, and the kernels of the one that is not needed return at once.
#include "scatter/gpu_groups.cuh"
#include "segments/gpu_arrays.hpp"

namespace tally::detail {
namespace {

template <class T>
struct span_pass : plain_pass {
  const T* values;
  scatter_verdict* verdict;
  int below = 0;
  int above = 0;

  [[nodiscard]] TALLY_DETAIL_DEVICE T load(index_t i) const { return values[i]; }

  TALLY_DETAIL_DEVICE void apply(index_t /*i*/, T value) {
    const decoded x = decode(value);
    if (x.special || x.magnitude == 0) return;
    const auto bits = static_cast<long long>(x.magnitude);
    below = max(below, scatter_verdict::exponent_bias - (x.exponent + __ffsll(bits) - 1));
    above = max(above, scatter_verdict::exponent_bias + x.exponent + 64 - __clzll(bits));
  }

  TALLY_DETAIL_DEVICE void end() const {
    const auto greatest = [](int a, int b) { return max(a, b); };
    const int warp_below = join_over_warp(below, greatest);
    const int warp_above = join_over_warp(above, greatest);
    if (!whole_warp().leads()) return;
    if (warp_below > verdict->below) atomicMax(&verdict->below, warp_below);
    if (warp_above > verdict->above) atomicMax(&verdict->above, warp_above);
  }
};

// Fixed-point sums, which start at the least bit of any term.
struct limb_table {
  static constexpr int most_limbs = 4;

  std::int64_t* words;  // by copy, then target, then limb
  index_t targets;
  int copies;
  int digit_width;  // short enough that every term could go to one limb
  const scatter_verdict* verdict;
  // The GPU fills these in.
  int limb_shift = 0;
  int unit_exponent = 0;

  [[nodiscard]] TALLY_DETAIL_INLINE int most_bits() const { return most_limbs * digit_width; }

  // Whether the table is what the scatter uses.
  TALLY_DETAIL_DEVICE bool open() {
    limb_shift = verdict->bits() <= 2 * digit_width ? 1 : 2;
    unit_exponent = verdict->least_exponent();
    return !verdict->bad_target.found() && verdict->bits() <= most_bits();
  }

  [[nodiscard]] TALLY_DETAIL_DEVICE index_t words_in_copy() const { return targets << limb_shift; }

  // A finite term's digit for a limb. Limb 0 borrows from limb 1, so that it grows with every term,
  // and so tells a target that was named from one that was not.
  [[nodiscard]] TALLY_DETAIL_DEVICE std::int64_t digit_of(const decoded& x, int limb) const {
    const int up = x.exponent - unit_exponent - limb * digit_width;
    std::uint64_t bits = 0;
    if (up > -64 && up < 64) bits = up >= 0 ? x.magnitude << up : x.magnitude >> -up;
    const std::int64_t one_above = std::int64_t{1} << digit_width;
    const std::int64_t digit = static_cast<std::int64_t>(bits) & (one_above - 1);
    return (x.negative ? -digit : digit) + (limb == 0 ? one_above : 0) - (limb == 1 ? 1 : 0);
  }
};

struct table_pass : plain_pass {
  limb_table table;

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): the base has the defaults
  TALLY_DETAIL_DEVICE bool begin() { return table.open(); }
};

struct clear_pass : table_pass {
  [[nodiscard]] TALLY_DETAIL_DEVICE static bool load(index_t /*i*/) { return false; }

  // Its indices are pairs of words.
  TALLY_DETAIL_DEVICE void apply(index_t pair, bool /*nothing*/) const {
    if (2 * pair < table.copies * table.words_in_copy()) {
      reinterpret_cast<int4*>(table.words)[pair] = {};
    }
  }
};

// An infinity or a NaN goes straight to the output, where order cannot matter, and then counts as
// +0. A -0 changes nothing, but for the payload of a NaN. Returns whether to add the term.
template <class T>
TALLY_DETAIL_DEVICE bool settle_odd_term([[maybe_unused]] T value, decoded& x, sum_t<T>& old,
                                         [[maybe_unused]] bool first_lane) {
  if constexpr (real<T>) {
    if (x.special && first_lane) atomicAdd(&old, value);
    if (x.special) x = {};
  }
  return !x.negative || x.magnitude != 0 || decode(old).is_nan();
}

// Atomics on one address take turns, so a lane holds back the digits for a target that keeps
// coming.
class held_digit {
 public:
  TALLY_DETAIL_DEVICE void add(index_t target, std::int64_t& word, std::int64_t digit) {
    if (target == target_) {
      digit_ += digit;
      patience_ = misses_for_a_hit;
    } else if (patience_ > 0) {
      --patience_;
      if (digit != 0) atomic_add(word, digit);
    } else {
      flush();
      target_ = target;
      word_ = &word;
      digit_ = digit;
    }
  }

  TALLY_DETAIL_DEVICE void flush() const {
    if (digit_ != 0) atomic_add(*word_, digit_);
  }

 private:
  static constexpr int misses_for_a_hit = 64;

  index_t target_ = -1;
  std::int64_t* word_ = nullptr;
  std::int64_t digit_ = 0;
  int patience_ = 0;
};

// A warp packs the terms that lie in the window into shared memory, and then gives each of them a
// lane for each limb.
template <class T>
__global__ void __launch_bounds__(block_threads)
    add_kernel(limb_table table, const T* values, target_list list, target_window window,
               sum_t<T>* out) {
  if (!table.open()) return;
  if (table.limb_shift == 1) window.passes = (window.passes + 1) / 2;
  const range wanted = window.targets(list, *table.verdict);
  if (wanted.size() == 0) return;

  struct packed_term {
    T value;
    index_t target;
  };
  constexpr int in_warp = sweep_batch * warp_lanes;
  __shared__ packed_term of_warp[block_warps][in_warp];
  packed_term* const packed = of_warp[threadIdx.x / warp_lanes];
  const int lane = whole_warp().rank;
  const int limb = lane & ((1 << table.limb_shift) - 1);
  const index_t count = list.targets.size;
  held_digit held;
  constexpr index_t tile = index_t{block_warps} * in_warp;
  for (index_t first = blockIdx.x * tile + index_t{threadIdx.x / warp_lanes} * in_warp;
       first < count; first += gridDim.x * tile) {
    packed_term loaded[sweep_batch];
    TALLY_DETAIL_UNROLL
    for (int k = 0; k < sweep_batch; ++k) {
      const auto i = lesser<index_t>(first + (k * warp_lanes + lane), count - 1);
      loaded[k] = {load_passing(values + i), load_passing(list.targets, i)};
    }
    int kept = 0;
    TALLY_DETAIL_UNROLL
    for (int k = 0; k < sweep_batch; ++k) {
      const bool keep = first + (k * warp_lanes + lane) < count &&
                        loaded[k].target >= wanted.first && loaded[k].target < wanted.last;
      const unsigned keeping = __ballot_sync(all_lanes, keep ? 1 : 0);
      if (keep) packed[kept + __popc(keeping & ((1U << lane) - 1))] = loaded[k];
      kept += __popc(keeping);
    }
    __syncwarp();
    for (int k = lane >> table.limb_shift; k < kept; k += warp_lanes >> table.limb_shift) {
      const auto [value, target] = packed[k];
      decoded x = decode(value);
      if (!settle_odd_term(value, x, out[target], limb == 0)) continue;
      const std::int64_t digit = table.digit_of(x, limb);
      const index_t place = ((first + k) & (table.copies - 1)) * table.targets + target;
      held.add(target, table.words[(place << table.limb_shift) + limb], digit);
    }
    __syncwarp();
  }
  held.flush();
}

// Adds the other copies to the first. Its indices are the words of up to `ways` copies.
struct fold_pass : table_pass {
  static constexpr int ways = 64;

  [[nodiscard]] TALLY_DETAIL_DEVICE std::int64_t load(index_t word) const {
    const index_t stride = lesser(table.copies, +ways) * table.words_in_copy();
    std::int64_t total = 0;
    if (word >= stride) return total;
    for (index_t k = word < table.words_in_copy() ? word + stride : word;
         k < table.copies * table.words_in_copy(); k += stride) {
      total += table.words[k];
    }
    return total;
  }

  TALLY_DETAIL_DEVICE void apply(index_t word, std::int64_t total) const {
    if (total != 0) atomic_add(table.words[word % table.words_in_copy()], total);
  }
};

// Away from the ends of the range, each half of a limb is a double. Limb 0 is positive, so here and
// in full, a zero total is +0.
template <class Sum>
TALLY_DETAIL_DEVICE attempt<Sum> round_quickly(const limb_table& table, const std::int64_t* limbs,
                                               Sum old) {
  if constexpr (real<Sum>) {
    constexpr int safe_exponent = 700;
    if (abs(table.unit_exponent) > safe_exponent) return {};
    short_sum<Sum> sum;
    doubt spilled;
    for (int limb = 0; limb < 1 << table.limb_shift; ++limb) {
      const int field = ieee<double>::bias + table.unit_exponent + limb * table.digit_width;
      const double unit = __hiloint2double(field << 20, 0);
      const std::int64_t low = limbs[limb] & digit_mask;
      sum.add(static_cast<double>(limbs[limb] - low) * unit, spilled);
      sum.add(static_cast<double>(low) * unit, spilled);
    }
    sum.add(old, spilled);
    return sum.settle(spilled);
  } else {
    return {};
  }
}

template <class Sum>
TALLY_DETAIL_DEVICE rounded<Sum> round_in_full(const limb_table& table, const std::int64_t* limbs,
                                               Sum old) {
  ranged_sum<Sum> sum;
  sum.clear();
  for (int limb = 0; limb < 1 << table.limb_shift; ++limb) {
    decoded x = decode(limbs[limb]);
    x.exponent = table.unit_exponent + limb * table.digit_width;
    long_sum<Sum>::enter(x, sum);
  }
  enter(old, sum);
  return sum.round();
}

template <class Sum>
__global__ void __launch_bounds__(block_threads)
    round_kernel(limb_table table, Sum* out, fault* record) {
  if (!table.open()) {
    if (blockIdx.x == 0 && threadIdx.x == 0 && table.verdict->bad_target.found()) {
      report(*record, table.verdict->refusal);
    }
    return;
  }
  for (index_t target = index_t{blockIdx.x} * block_threads + threadIdx.x; target < table.targets;
       target += index_t{gridDim.x} * block_threads) {
    const std::int64_t* const limbs = table.words + (target << table.limb_shift);
    if (limbs[0] == 0) continue;
    const attempt<Sum> quick = round_quickly(table, limbs, out[target]);
    store_or_report(quick.settled ? quick.total : round_in_full(table, limbs, out[target]),
                    out[target], record);
  }
}

template <class T>
void add_by_limbs(const gpu_call& call, const limb_table& table, const T* values,
                  const target_list& list, sum_t<T>* out) {
  const index_t words_in_copy = table.targets * limb_table::most_limbs;
  sweep(call, table.copies * words_in_copy / 2, clear_pass{{{}, table}});
  const int passes = target_window::passes_for(call, words_in_copy * index_t{sizeof(std::int64_t)});
  for (int pass = 0; pass < passes; ++pass) {
    launch_one_wave<add_kernel<T>>(call, divide_up(list.targets.size, sweep_batch), table, values,
                                   list, target_window{pass, passes}, out);
  }
  if (table.copies > 1) {
    sweep(call, lesser(table.copies, +fold_pass::ways) * words_in_copy, fold_pass{{{}, table}});
  }
  scratch_lease lease(call, 0, 0);
  launch_one_wave<round_kernel<sum_t<T>>>(call, table.targets, table, out, lease.fault_record());
  lease.finish_queued();
}

}  // namespace

template <class T>
void scatter_on_gpu(gpu on, const T* values, const target_list& list, sum_t<T>* out) {
  const gpu_call call(on, scatter_add_name);
  const index_t terms = list.targets.size;
  if (terms == 0) return;
  const int copies = copies_for(list);

  // The limbs and the sort take turns with the same memory.
  scratch_layout for_sort;
  const auto verdict_part = for_sort.add<scatter_verdict>(1);
  scratch_layout for_limbs = for_sort;
  const auto words = for_limbs.add<std::int64_t>(copies * list.out_size * limb_table::most_limbs);
  const gpu_sort sort(list, for_sort);
  const auto position_size = static_cast<index_t>(list.position_size());
  const auto offsets = for_sort.add<char>((list.out_size + 1) * position_size);
  const auto order = for_sort.add<char>((terms + order_padding) * position_size);
  // Integers span 64 bits at most, which the limbs hold for any count that fits in memory.
  const stream_memory scratch(call, greater(for_limbs.bytes(), real<T> ? for_sort.bytes() : 0));
  void* const memory = scratch.data();

  scatter_verdict* const verdict = verdict_part.in(memory);
  const limb_table table{words.in(memory), list.out_size, copies,
                         62 - bit_width(static_cast<uint128>(terms)), verdict};
  clear_on_gpu(call, verdict, sizeof *verdict);
  check_targets(call, list, verdict);
  sweep(call, terms, span_pass<T>{{}, values, verdict});
  add_by_limbs(call, table, values, list, out);
  if constexpr (real<T>) {
    sort.queue(call, memory, verdict, table.most_bits() + 1, offsets.in(memory), order.in(memory));
    gpu_array_segments<T>::add_groups(on, scatter_add_name, values,
                                      list.groups_in(offsets.in(memory), order.in(memory)), out);
  }
}

#define TALLY_INSTANTIATE(T) \
  template void scatter_on_gpu(gpu, const T*, const target_list&, sum_t<T>*);
TALLY_FOR_EACH_ELEMENT(TALLY_INSTANTIATE)

}  // namespace tally::detail
