// gpu_array_segments in a build without CUDA.
#include "core/gpu_memory.hpp"
#include "segments/gpu_arrays.hpp"

namespace tally::detail {

template <class T>
void gpu_array_segments<T>::sum(gpu /*on*/, const T* /*values*/,
                                const ragged_segments& /*segments*/, sum_t<T>* /*out*/) {
  throw_no_gpu();
}

template <class T>
void gpu_array_segments<T>::add_groups(gpu /*on*/, const char* /*name*/, const T* /*values*/,
                                       const target_groups& /*groups*/, sum_t<T>* /*out*/) {
  throw_no_gpu();
}

#define TALLY_INSTANTIATE(T) template struct gpu_array_segments<T>;
TALLY_FOR_EACH_ELEMENT(TALLY_INSTANTIATE)

}  // namespace tally::detail
