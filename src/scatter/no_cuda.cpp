// The GPU's scatters and bins, in a build without CUDA.
#include "core/gpu_memory.hpp"
#include "reduce/element_types.hpp"
#include "scatter/gpu_bins.hpp"
#include "scatter/groups.hpp"

namespace tally::detail {

bool group_on_gpu(gpu /*on*/, const target_list& /*list*/, void* /*offsets*/, void* /*order*/) {
  throw_no_gpu();
}

template <class T>
void scatter_on_gpu(gpu /*on*/, const T* /*values*/, const target_list& /*list*/,
                    sum_t<T>* /*out*/) {
  throw_no_gpu();
}

std::shared_ptr<fault> fault_record_on(gpu /*on*/) { throw_no_gpu(); }

template <class Sum>
void gpu_bins<Sum>::round_to(gpu /*on*/, const bin_table<Sum>& /*table*/, Sum* /*out*/) {
  throw_no_gpu();
}

template <class Sum>
void gpu_bins<Sum>::clear(gpu /*on*/, const bin_table<Sum>& /*table*/) {
  throw_no_gpu();
}

#define TALLY_INSTANTIATE_SCATTER(T) \
  template void scatter_on_gpu(gpu, const T*, const target_list&, sum_t<T>*);
TALLY_FOR_EACH_ELEMENT(TALLY_INSTANTIATE_SCATTER)

#define TALLY_INSTANTIATE_BINS(T) template struct gpu_bins<T>;
TALLY_FOR_EACH_SUM(TALLY_INSTANTIATE_BINS)

}  // namespace tally::detail
