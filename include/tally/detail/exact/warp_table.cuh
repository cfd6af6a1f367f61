// A warp's exact sum of finite doubles, in 1 KB of shared memory.
//
// It takes what the lanes spill from a long segment. On wide data, long sums of their own in local
// memory would be 20 times slower, since each lane would touch other cache lines.
#pragma once

#include <tally/detail/core/lanes.cuh>
#include <tally/detail/exact/long_sum.hpp>

namespace tally::detail {

// Each limb that a double can reach is two rows of 16-bit pieces, for which shared memory has
// native atomics. Odd and even lanes keep to different columns.
template <class Sum>
class warp_table {
 public:
  static constexpr int capacity = (1 << 16) - 2;  // spread evenly over the lanes

  // The whole warp calls it.
  TALLY_DETAIL_DEVICE void clear() {
    __syncwarp();
    TALLY_DETAIL_ROLLED
    for (int limb = whole_warp().rank; limb < limbs; limb += warp_lanes) pieces_[limb] = {};
    __syncwarp();
  }

  TALLY_DETAIL_DEVICE void add(double x) {
    __builtin_assume(__isShared(this));
    const digits<3> cut = layout::digits_of(decode(x));
    TALLY_DETAIL_UNROLL
    for (int k = 0; k < 3; ++k) {
      auto& rows = pieces_[cut.first + k - first_limb].column[threadIdx.x % 2];
      atomicAdd(&rows[0], static_cast<int>(cut.digit[k] & 0xFFFF));
      atomicAdd(&rows[1], static_cast<int>(cut.digit[k] >> 16));
    }
  }

  // The whole warp calls it, and each lane's sink gets some of the limbs.
  template <class Sink>
  TALLY_DETAIL_DEVICE void share_out(Sink& sink) const {
    __syncwarp();
    TALLY_DETAIL_ROLLED
    for (int limb = whole_warp().rank; limb < limbs; limb += warp_lanes) {
      std::int64_t total = 0;
      for (const auto& rows : pieces_[limb].column)
        total += rows[0] + std::int64_t{rows[1]} * 0x10000;
      if (total == 0) continue;
      sink.add_digits(digits<1>{first_limb + limb, {total}});
    }
  }

 private:
  using layout = long_sum<Sum>;

  static constexpr int first_limb =
      greater(ieee<double>::least_exponent - layout::unit_exponent, 0) / digit_bits;
  static constexpr int limbs = lesser(68, layout::limb_count - first_limb);

  struct limb_pieces {
    int column[2][2];
  };

  limb_pieces pieces_[limbs];
};

}  // namespace tally::detail
