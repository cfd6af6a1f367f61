// The threads of a block in tally's kernels.
#pragma once

namespace tally::detail {

inline constexpr int warp_lanes = 32;
inline constexpr unsigned all_lanes = 0xFFFFFFFFU;
// Enough for a thread on each word of a long accumulator, and few enough that barriers are cheap.
inline constexpr int block_threads = 256;
inline constexpr int block_warps = block_threads / warp_lanes;

}  // namespace tally::detail
