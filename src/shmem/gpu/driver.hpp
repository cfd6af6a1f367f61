// The calls of CUDA's driver that its runtime has no form of, and owners of its resources.
#pragma once

#include <cuda.h>

#include <memory>
#include <optional>

#include "core/cuda/runtime.hpp"

namespace tally::detail::shmem {

struct driver_calls {
#define TALLY_DRIVER_CALL(member, name) \
  decltype(&name) member = driver_function<decltype(&name)>(#name)
  TALLY_DRIVER_CALL(error_text, cuGetErrorString);
  TALLY_DRIVER_CALL(current_context, cuCtxGetCurrent);
  TALLY_DRIVER_CALL(context_id, cuCtxGetId);
  TALLY_DRIVER_CALL(push_context, cuCtxPushCurrent);
  TALLY_DRIVER_CALL(pop_context, cuCtxPopCurrent);
  TALLY_DRIVER_CALL(reserve, cuMemAddressReserve);
  TALLY_DRIVER_CALL(unreserve, cuMemAddressFree);
  TALLY_DRIVER_CALL(create, cuMemCreate);
  TALLY_DRIVER_CALL(release, cuMemRelease);
  TALLY_DRIVER_CALL(export_file, cuMemExportToShareableHandle);
  TALLY_DRIVER_CALL(import_file, cuMemImportFromShareableHandle);
  TALLY_DRIVER_CALL(map, cuMemMap);
  TALLY_DRIVER_CALL(unmap, cuMemUnmap);
  TALLY_DRIVER_CALL(set_access, cuMemSetAccess);
  TALLY_DRIVER_CALL(stream_operations, cuStreamBatchMemOp);
#undef TALLY_DRIVER_CALL
};

const driver_calls& driver();

// Throws a tally::exception that says "cannot <doing>", with the driver's text.
void check_driver(CUresult status, std::string_view doing);

// Null if this thread has not yet chosen a GPU.
CUcontext current_context();

// Makes a context current, and lets this thread make any call while a stream is being captured.
class context_scope {
 public:
  explicit context_scope(CUcontext context);
  ~context_scope();
  context_scope(const context_scope&) = delete;
  context_scope& operator=(const context_scope&) = delete;

 private:
  std::optional<relaxed_capture> capture_;
};

using owned_stream = std::unique_ptr<CUstream_st, decltype(&cudaStreamDestroy)>;

// It waits for no other stream, and its kernels go before the program's.
owned_stream make_urgent_stream();

// Zeroed host memory that the GPU can reach. It stays readable after a cudaDeviceReset.
class pinned_memory {
 public:
  explicit pinned_memory(std::size_t size);
  ~pinned_memory();
  pinned_memory(const pinned_memory&) = delete;
  pinned_memory& operator=(const pinned_memory&) = delete;

  [[nodiscard]] std::byte* data() const { return data_.get(); }
  template <class T>
  [[nodiscard]] T* for_gpu(T* address) const {
    return reinterpret_cast<T*>(on_gpu_ + (reinterpret_cast<std::byte*>(address) - data()));
  }

 private:
  std::unique_ptr<std::byte, void (*)(void*)> data_;
  std::byte* on_gpu_ = nullptr;
};

}  // namespace tally::detail::shmem
