#include <cub/device/device_scan.cuh>

#include "scatter/gpu_groups.cuh"

namespace tally::detail {
namespace {

struct target_pass : plain_pass {
  target_list list;

  [[nodiscard]] TALLY_DETAIL_DEVICE index_t load(index_t i) const { return list.targets[i]; }
};

struct check_pass : target_pass {
  scatter_verdict* verdict;

  TALLY_DETAIL_DEVICE void apply(index_t i, index_t target) const {
    if (!list.is_good(target)) verdict->bad_target.note(i);
  }

  TALLY_DETAIL_DEVICE void end() const {
    if (!is_last_block(verdict->blocks_checked) || threadIdx.x != 0) return;
    const first_position bad{read_published(verdict->bad_target.complement)};
    if (bad.found()) verdict->refusal = list.fault_at(bad.get());
  }
};

// Counts the terms. Once a scan has turned the counts into starts, it runs again with an `order`.
template <class Position>
struct count_pass : target_pass {
  const scatter_verdict* verdict;
  int least_bits;
  int copies;
  Position* counts;
  Position* order;

  [[nodiscard]] TALLY_DETAIL_DEVICE bool begin() const {
    return !verdict->bad_target.found() && verdict->bits() >= least_bits;
  }

  TALLY_DETAIL_DEVICE void apply(index_t i, index_t target) const {
    Position* const count = counts + target * copies + (i & (copies - 1));
    if (order == nullptr) {
      atomicAdd(count, Position{1});
    } else {
      order[atomicAdd(count, Position{1})] = static_cast<Position>(i);
    }
  }
};

template <class Position>
struct offset_pass : plain_pass {
  const Position* starts;
  int copies;
  Position* offsets;

  [[nodiscard]] TALLY_DETAIL_DEVICE Position load(index_t target) const {
    return starts[target * copies];
  }
  TALLY_DETAIL_DEVICE void apply(index_t target, Position start) const { offsets[target] = start; }
};

// Atomics leave a group in any order. In the order of the input, the loads of a mesh's neighbouring
// nodes coalesce.
template <class Position>
struct tidy_pass : plain_pass {
  static constexpr index_t longest_sorted = 32;

  ragged_segments segments;
  Position* order;
  scatter_verdict* verdict;

  [[nodiscard]] TALLY_DETAIL_DEVICE range load(index_t target) const {
    return segments.terms_of(target);
  }

  TALLY_DETAIL_DEVICE void apply(index_t /*target*/, range group) const {
    if (group.size() > longest_short_segment) verdict->has_long_group = true;
    if (group.size() > longest_sorted) return;
    for (index_t next = group.first + 1; next < group.last; ++next) {
      const Position moving = order[next];
      index_t k = next;
      for (; k > group.first && order[k - 1] > moving; --k) order[k] = order[k - 1];
      order[k] = moving;
    }
  }
};

template <class Position>
void scan(void* scratch, std::size_t& bytes, Position* counts, index_t count, cudaStream_t stream) {
  check_cuda(cub::DeviceScan::ExclusiveSum(scratch, bytes, counts, count, stream),
             "sorting targets");
}

}  // namespace

int copies_for(const target_list& list) {
  // On an H200, atomics reach their full speed once they spread over this many targets.
  constexpr index_t spread = 1 << 16;
  // Each copy is cleared and read, so it should get several terms.
  const index_t places = lesser(spread, list.targets.size / 8);
  return static_cast<int>(std::bit_floor(
      static_cast<std::uint64_t>(greater<index_t>(places / greater<index_t>(list.out_size, 1), 1))));
}

void check_targets(const gpu_call& call, const target_list& list, scatter_verdict* verdict) {
  sweep(call, list.targets.size, check_pass{{{}, list}, verdict});
}

gpu_sort::gpu_sort(const target_list& list, scratch_layout& layout)
    : list_(list), copies_(copies_for(list)) {
  const index_t counts = list.out_size * copies_ + 1;
  list.with_position_type(
      [&]<class Position>(Position) { scan<Position>(nullptr, scan_bytes_, nullptr, counts, nullptr); });
  counts_ = layout.add<char>(counts * static_cast<index_t>(list.position_size()));
  for_scan_ = layout.add<char>(static_cast<index_t>(scan_bytes_));
}

void gpu_sort::queue(const gpu_call& call, void* scratch, const scatter_verdict* verdict,
                     int least_bits, void* offsets, void* order) const {
  list_.with_position_type([&]<class Position>(Position) {
    const index_t count = list_.out_size * copies_ + 1;
    auto* const counts = reinterpret_cast<Position*>(counts_.in(scratch));
    clear_on_gpu(call, counts, static_cast<std::size_t>(count) * sizeof(Position));
    count_pass<Position> pass{{{}, list_}, verdict, least_bits, copies_, counts, nullptr};
    sweep(call, list_.targets.size, pass);
    std::size_t bytes = scan_bytes_;
    scan(for_scan_.in(scratch), bytes, counts, count, call.stream());
    sweep(call, list_.out_size + 1,
          offset_pass<Position>{{}, counts, copies_, static_cast<Position*>(offsets)});
    pass.order = static_cast<Position*>(order);
    sweep(call, list_.targets.size, pass);
  });
}

bool group_on_gpu(gpu on, const target_list& list, void* offsets, void* order) {
  const gpu_call call(on, plan_name);
  call.require_can_wait();
  scratch_layout layout;
  const auto verdict_part = layout.add<scatter_verdict>(1);
  const gpu_sort sort(list, layout);
  const stream_memory scratch(call, layout.bytes());
  scatter_verdict* const verdict = verdict_part.in(scratch.data());

  clear_on_gpu(call, verdict, sizeof *verdict);
  check_targets(call, list, verdict);
  sort.queue(call, scratch.data(), verdict, 0, offsets, order);
  list.with_position_type([&]<class Position>(Position) {
    sweep(call, list.out_size,
          tidy_pass<Position>{
              {}, list.groups_in(offsets, order).segments, static_cast<Position*>(order), verdict});
  });

  scatter_verdict found{};
  check_cuda(cudaMemcpyAsync(&found, verdict, sizeof found, cudaMemcpyDefault, call.stream()),
             "making a plan");
  call.wait();
  if (found.bad_target.found()) throw_fault(found.refusal);
  return !found.has_long_group;
}

}  // namespace tally::detail
