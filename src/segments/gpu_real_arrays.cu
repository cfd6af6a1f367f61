// Apart from the integers' kernels, so that the two compile side by side.
#include "segments/gpu_arrays.cuh"

namespace tally::detail {
TALLY_INSTANTIATE(float)
TALLY_INSTANTIATE(double)
}  // namespace tally::detail
