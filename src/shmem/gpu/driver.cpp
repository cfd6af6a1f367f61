#include "shmem/gpu/driver.hpp"

#include <fmt/core.h>

#include <cstring>

#include "team/system.hpp"

namespace tally::detail::shmem {

const driver_calls& driver() {
  static const driver_calls calls;
  return calls;
}

void check_driver(CUresult status, std::string_view doing) {
  if (status == CUDA_SUCCESS) return;
  const char* text = nullptr;
  driver().error_text(status, &text);
  throw exception(status == CUDA_ERROR_OUT_OF_MEMORY ? failure::out_of_memory : failure::gpu_error,
                  fmt::format("cannot {}: {}", doing, text != nullptr ? text : "unknown error"));
}

CUcontext current_context() {
  CUcontext context = nullptr;
  return driver().current_context(&context) == CUDA_SUCCESS ? context : nullptr;
}

context_scope::context_scope(CUcontext context) {
  check_driver(driver().push_context(context), "use this PE's GPU");
  capture_.emplace();  // with no context, it might make one on another GPU
}

context_scope::~context_scope() {
  capture_.reset();
  CUcontext left = nullptr;
  driver().pop_context(&left);
}

owned_stream make_urgent_stream() {
  int least = 0;
  int greatest = 0;
  cudaStream_t stream = nullptr;
  check_cuda(cudaDeviceGetStreamPriorityRange(&least, &greatest), "making a stream");
  check_cuda(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, greatest),
             "making a stream");
  return {stream, cudaStreamDestroy};
}

pinned_memory::pinned_memory(std::size_t size)
    : data_(static_cast<std::byte*>(std::aligned_alloc(page_size(), round_up(size, page_size()))),
            std::free) {
  if (!data_) throw std::bad_alloc();
  std::memset(data(), 0, size);
  void* mapped = nullptr;
  check_cuda(cudaHostRegister(data(), round_up(size, page_size()), cudaHostRegisterMapped),
             "pinning host memory");
  check_cuda(cudaHostGetDevicePointer(&mapped, data(), 0), "pinning host memory");
  on_gpu_ = static_cast<std::byte*>(mapped);
}

pinned_memory::~pinned_memory() { static_cast<void>(cudaHostUnregister(data())); }

}  // namespace tally::detail::shmem
