// A reduction among the PEs of one machine, with several elements to each load and store. It has
// the arithmetic of the calls in a program's kernels, which cannot spare the registers for this.
#pragma once

#include <cstdint>
#include <tally-shmem/gpu/collectives.cuh>
#include <type_traits>

namespace tally::detail::shmem {

namespace device = tally_shmem::gpu;

template <class Bits>
struct alignas(sizeof(Bits) == 8 ? 16 : 4 * sizeof(Bits)) pack {
  static constexpr unsigned size = sizeof(Bits) == 8 ? 2 : 4;
  Bits lanes[size];
};

// For numbers narrower than a double, with half the registers of a `bounded_sum`. It settles fewer
// sums that cancel.
struct bracketed_sum {
  double low = -0.0;
  double high = -0.0;  // which has the right sign for a zero

  __device__ void add(double x) {
    low = __dadd_rd(low, x);
    high = __dadd_ru(high, x);
  }

  __device__ bool round_to(device::format numbers, std::uint64_t& total) const {
    total = narrow(high, numbers);
    return low == high || total == narrow(low, numbers);
  }
};

// What stays the same for all of a thread's packs. Unlike its `part`, this is kept in registers.
template <class Bits>
struct pack_reducer {
  using packed = pack<Bits>;

  int team;
  int pes;
  tally_shmem::reduce_op op;
  device::format numbers;

  __device__ packed& of_rank(const packed* own, int rank) const {
    return *reinterpret_cast<packed*>(device::on_peer(own, device::member(team, rank)));
  }

  // The next PE's pack is on its way while one is added.
  __device__ bool sum(const packed* own, packed& total) const {
    std::conditional_t<sizeof(Bits) == 8, device::bounded_sum, bracketed_sum> sums[packed::size];
    packed next = of_rank(own, 0);
#pragma unroll 1
    for (int rank = 1; rank <= pes; ++rank) {
      const packed terms = next;
      if (rank < pes) next = of_rank(own, rank);
      for (unsigned j = 0; j < packed::size; ++j) sums[j].add(widen(terms.lanes[j], numbers));
    }
    bool is_settled = true;
    for (unsigned j = 0; j < packed::size; ++j) {
      std::uint64_t bits = 0;
      is_settled &= sums[j].round_to(numbers, bits);
      total.lanes[j] = static_cast<Bits>(bits);
    }
    return is_settled;
  }

  __device__ packed fold(const packed* own) const {
    packed total = of_rank(own, 0);
#pragma unroll 1
    for (int rank = 1; rank < pes; ++rank) {
      const packed terms = of_rank(own, rank);
      for (unsigned j = 0; j < packed::size; ++j) {
        total.lanes[j] = static_cast<Bits>(join(op, total.lanes[j], terms.lanes[j], numbers));
      }
    }
    return total;
  }

  // Returns false, and stores nothing, if one of the sums is hard.
  __device__ bool reduce(const packed* from, packed* to, bool is_for_all) const {
    packed total;
    if (sizeof(Bits) == 1 || !is_exact_sum(op, numbers)) {
      total = fold(from);
    } else if (!sum(from, total)) {
      return false;
    }
    if (!is_for_all) *to = total;
#pragma unroll 1
    for (int rank = 0; is_for_all && rank < pes; ++rank) of_rank(to, rank) = total;
    return true;
  }
};

// Every `step`th element of the slice, from `first` up to `end`.
static __device__ __noinline__ void reduce_singly(device::part& p, std::size_t first,
                                                  std::size_t end, std::size_t step) {
  for (std::size_t k = first; k < end; k += step) {
    p.element = k;
    reduce_element(p);
  }
}

template <class Bits>
__device__ void reduce_slice(device::part& p) {
  using packed = pack<Bits>;
  const auto gap_before = [](const char* address) {
    return -reinterpret_cast<std::uintptr_t>(address) % sizeof(packed);
  };
  const device::walk slice = p.slice;
  const std::size_t gap = gap_before(slice.from);
  const bool can_align = gap == gap_before(slice.to) && gap / sizeof(Bits) < slice.count;
  const std::size_t head = can_align ? gap / sizeof(Bits) : slice.count;
  const std::size_t packs = (slice.count - head) / packed::size;
  const auto* const from = reinterpret_cast<const packed*>(slice.from + (head * sizeof(Bits)));
  auto* const to = reinterpret_cast<packed*>(slice.to + (head * sizeof(Bits)));

  const pack_reducer<Bits> reducer{p.call.team, p.pes, p.call.op, {p.call.numbers, sizeof(Bits)}};
  const bool is_for_all = p.call.what == tally_shmem::collective::kind::reduce;
  const device::crew all = p.all;
  for (std::size_t k = all.rank; k < packs; k += all.size) {
    if (reducer.reduce(from + k, to + k, is_for_all)) continue;
    reduce_singly(p, head + (k * packed::size), head + ((k + 1) * packed::size), 1);
  }
  reduce_singly(p, all.rank, head, all.size);
  reduce_singly(p, head + (packs * packed::size) + all.rank, slice.count, all.size);
}

static __device__ inline void reduce_in_packs(device::part& p) {
  find_slice(p);
  if (p.slice.width == 1) reduce_slice<std::uint8_t>(p);
  if (p.slice.width == 2) reduce_slice<std::uint16_t>(p);
  if (p.slice.width == 4) reduce_slice<std::uint32_t>(p);
  if (p.slice.width == 8) reduce_slice<std::uint64_t>(p);
}

}  // namespace tally::detail::shmem
