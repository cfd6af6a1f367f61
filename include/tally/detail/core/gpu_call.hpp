// What every GPU call needs from the library. It names no CUDA type, so any compiler reads it.
#pragma once

#include <tally/core.hpp>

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
  // A kernel that sets this makes the stream's next tally::synchronize throw an overflow.
  [[nodiscard]] int* overflow_flag() const;

  // Ends a call that succeeded: after waiting for its launches, or with them still queued.
  void finish_waited();
  void finish_queued();

 private:
  void release(bool zeroed);

  const gpu_call* call_;
  scratch_slot* slot_ = nullptr;
  bool captured_;
  bool finished_ = false;
};

}  // namespace tally::detail
