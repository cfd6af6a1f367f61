// The steps of grouping on the GPU, for a scatter that queues them among its own.
#pragma once

#include "scatter/groups.hpp"
#include "segments/sweep.cuh"

namespace tally::detail {

// What the GPU finds out about a scatter before it changes anything. It starts as zeros.
struct scatter_verdict {
  first_position bad_target;
  fault refusal;
  unsigned blocks_checked;
  // Every term is a multiple of 2^(exponent_bias - below), and under 2^(above - exponent_bias).
  int below;
  int above;
  bool has_long_group;

  static constexpr int exponent_bias = 2048;

  [[nodiscard]] TALLY_DETAIL_DEVICE int least_exponent() const {
    return above == 0 ? 0 : exponent_bias - below;
  }
  [[nodiscard]] TALLY_DETAIL_DEVICE int bits() const {
    return above == 0 ? 0 : above - exponent_bias - least_exponent();
  }
};

// Atomics on one address take turns. So a few targets get several copies of their words, and each
// term goes to a copy that its position picks. It is a power of two.
int copies_for(const target_list& list);

// Notes the first bad target, and the refusal for it.
void check_targets(const gpu_call& call, const target_list& list, scatter_verdict* verdict);

// The counting sort, with atomics.
class gpu_sort {
 public:
  // It takes its part of the scratch memory.
  gpu_sort(const target_list& list, scratch_layout& layout);

  // If a target is bad, or the terms span under `least_bits`, it leaves every group empty.
  void queue(const gpu_call& call, void* scratch, const scatter_verdict* verdict, int least_bits,
             void* offsets, void* order) const;

 private:
  target_list list_;
  int copies_;
  std::size_t scan_bytes_ = 0;
  scratch_layout::part<char> counts_{};
  scratch_layout::part<char> for_scan_{};
};

}  // namespace tally::detail
