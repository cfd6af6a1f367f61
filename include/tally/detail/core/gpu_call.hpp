// What every GPU call needs from the library. It names no CUDA type, so any compiler reads it.
#pragma once

#include <tally/core.hpp>
#include <tally/detail/core/fault.hpp>

struct CUctx_st;  // NOLINT(readability-identifier-naming): what CUcontext points to

namespace tally::detail {

// Throws unless `status`, a cudaError_t, is success. `doing` completes "while ...".
TALLY_API void check_cuda(int status, const char* doing);

// For as long as it lives, the executor's device is current and an NVTX range is open.
class TALLY_API gpu_call {
 public:
  gpu_call(gpu on, const char* name);
  ~gpu_call();
  gpu_call(const gpu_call&) = delete;
  gpu_call& operator=(const gpu_call&) = delete;

  [[nodiscard]] int device() const { return on_.device; }
  // Never null, which would mean different streams under different compiler flags.
  [[nodiscard]] CUstream_st* stream() const { return on_.stream; }
  [[nodiscard]] int multiprocessors() const { return multiprocessors_; }
  [[nodiscard]] bool capturing() const;

  // Throws if the stream is being captured into a graph, where nothing can be waited for.
  void require_can_wait() const;
  void wait() const;

 private:
  gpu on_;
  const char* name_;
  int multiprocessors_ = 0;
  CUctx_st* previous_context_ = nullptr;
};

struct scratch_slot;

// The use of some scratch memory, from a pool, for the launches of one call.
class TALLY_API scratch_lease {
 public:
  scratch_lease(const gpu_call& call, std::size_t device_bytes, std::size_t mailbox_bytes);
  ~scratch_lease();
  scratch_lease(const scratch_lease&) = delete;
  scratch_lease& operator=(const scratch_lease&) = delete;

  // Device memory. It is all zeros, and the call's last kernel must leave it so.
  [[nodiscard]] void* device() const;
  // Host memory that kernels can write.
  [[nodiscard]] void* mailbox() const;
  // The stream's next tally::synchronize throws what a kernel reports here.
  [[nodiscard]] fault* fault_record() const;

  // Ends a call that succeeded: after waiting for its launches, or with them still queued.
  void finish_waited();
  void finish_queued();
  // Or extends the lease past the call, for its fault record alone. Wait for the kernels that may
  // write to the record before dropping it.
  std::shared_ptr<fault> keep_fault_record();

 private:
  void release(bool zeroed);

  const gpu_call* call_;
  scratch_slot* slot_ = nullptr;
  bool captured_;
  bool finished_ = false;
};

// Scratch memory that grows with the input, for what the call queues while this lives. It is not
// cleared.
class TALLY_API stream_memory {
 public:
  stream_memory(const gpu_call& call, std::size_t bytes);
  ~stream_memory();
  stream_memory(const stream_memory&) = delete;
  stream_memory& operator=(const stream_memory&) = delete;

  [[nodiscard]] void* data() const { return data_; }

 private:
  CUstream_st* stream_;
  void* data_ = nullptr;
};

}  // namespace tally::detail
