// Large scratch arrays, from a CUDA memory pool of the library's own.
#include <fmt/core.h>

#include <map>
#include <mutex>

#include "core/cuda/runtime.hpp"

namespace tally::detail {
namespace {

// The pool keeps what is freed, for the next call. The driver takes that back if it runs short.
cudaMemPool_t make_pool(int device) {
  constexpr const char* doing = "making a memory pool";
  const relaxed_capture relaxed;
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, device};
  cudaMemPool_t pool = nullptr;
  check_cuda(cudaMemPoolCreate(&pool, &properties), doing);
  std::uint64_t keep = UINT64_MAX;
  check_cuda(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep), doing);
  return pool;
}

cudaMemPool_t pool_for(const gpu_call& call) {
  static std::mutex mutex;
  // Never destroyed: CUDA may have shut down by then, and frees the memory itself.
  static auto* const by_context = new std::map<std::uint64_t, cudaMemPool_t>;
  const std::scoped_lock lock(mutex);
  cudaMemPool_t& pool = (*by_context)[current_context_id()];
  if (pool == nullptr) pool = make_pool(call.device());
  return pool;
}

}  // namespace

stream_memory::stream_memory(const gpu_call& call, std::size_t bytes) : stream_(call.stream()) {
  if (bytes == 0) return;
  const cudaError_t status = cudaMallocFromPoolAsync(&data_, bytes, pool_for(call), stream_);
  if (status != cudaSuccess) {
    check_cuda(status, fmt::format("allocating {} bytes of scratch memory", bytes).c_str());
  }
}

stream_memory::~stream_memory() {
  // Freeing fails only once the context is lost, and its memory with it.
  if (data_ != nullptr) static_cast<void>(cudaFreeAsync(data_, stream_));
}

}  // namespace tally::detail
