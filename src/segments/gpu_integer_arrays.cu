#include "segments/gpu_arrays.cuh"

namespace tally::detail {
TALLY_FOR_EACH_INTEGER(TALLY_INSTANTIATE)
}  // namespace tally::detail
