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
TALLY_DETAIL_DEVICE bool settle_odd_term(T value, decoded& x, T& old, bool first_lane) {
  if (x.special) {
    if (first_lane) atomicAdd(&old, value);
    x = {};
  }
  return !(x.negative && x.magnitude == 0) || decode(old).is_nan();
}

template <class T>
__global__ void __launch_bounds__(block_threads)
    add_kernel(limb_table table, const T* values, index_array targets, sum_t<T>* out) {
  if (!table.open()) return;
  const int limb = thread_in_block() & ((1 << table.limb_shift) - 1);
  const index_t step = block_threads >> table.limb_shift;
  const index_t tile = sweep_batch * step;
  for (index_t first = blockIdx.x * tile + (threadIdx.x >> table.limb_shift); first < targets.size;
       first += gridDim.x * tile) {
    T value[sweep_batch];
    index_t target[sweep_batch];
    TALLY_DETAIL_UNROLL
    for (int k = 0; k < sweep_batch; ++k) {
      const index_t i = lesser(first + k * step, targets.size - 1);
      value[k] = values[i];
      target[k] = targets[i];
    }
    TALLY_DETAIL_UNROLL
    for (int k = 0; k < sweep_batch; ++k) {
      const index_t i = first + k * step;
      if (i >= targets.size) break;
      decoded x = decode(value[k]);
      bool counts = true;
      if constexpr (real<T>) counts = settle_odd_term(value[k], x, out[target[k]], limb == 0);
      const std::int64_t digit = table.digit_of(x, limb);
      const index_t place = (i & (table.copies - 1)) * table.targets + target[k];
      if (counts && digit != 0) atomic_add(table.words[(place << table.limb_shift) + limb], digit);
    }
  }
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
    ranged_sum<Sum> sum;
    sum.clear();
    // Limb 0 is positive, so a zero total is +0.
    for (int limb = 0; limb < 1 << table.limb_shift; ++limb) {
      decoded x = decode(limbs[limb]);
      x.exponent = table.unit_exponent + limb * table.digit_width;
      long_sum<Sum>::enter(x, sum);
    }
    enter(out[target], sum);
    store_or_report(sum.round(), out[target], record);
  }
}

template <class T>
void add_by_limbs(const gpu_call& call, const limb_table& table, const T* values,
                  const target_list& list, sum_t<T>* out) {
  const auto launch = [&]<auto Kernel>(launcher<Kernel> kernel, index_t threads, auto... arguments) {
    const index_t blocks = divide_up(threads, block_threads);
    kernel.launch(call, static_cast<int>(std::clamp<index_t>(blocks, 1, kernel.resident_blocks(call))),
                  table, arguments...);
  };
  const index_t words_in_copy = table.targets * limb_table::most_limbs;
  sweep(call, table.copies * words_in_copy / 2, clear_pass{{{}, table}});
  launch(launcher<add_kernel<T>>{}, list.targets.size, values, list.targets, out);
  if (table.copies > 1) {
    sweep(call, lesser(table.copies, +fold_pass::ways) * words_in_copy, fold_pass{{{}, table}});
  }
  scratch_lease lease(call, 0, 0);
  launch(launcher<round_kernel<sum_t<T>>>{}, table.targets, out, lease.fault_record());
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
  const auto order = for_sort.add<char>(terms * position_size);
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
