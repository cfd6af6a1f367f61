// The streams on which the host's own calls run. Threads that call at once each take one.
#pragma once

#include <array>
#include <atomic>
#include <mutex>

#include "shmem/gpu/driver.hpp"

namespace tally::detail::shmem {

class lanes {
  struct lane {
    std::mutex mutex;
    owned_stream stream{nullptr, cudaStreamDestroy};
    std::atomic<bool> has_work = false;
  };

 public:
  static constexpr std::size_t buffer_bytes = 4096;

  // The GPU's context is current for all of these.
  class lease {
   public:
    explicit lease(lanes& all);

    [[nodiscard]] cudaStream_t stream() const { return lane_->stream.get(); }
    // Pinned memory, and the GPU's address for its first word.
    [[nodiscard]] std::byte* buffer() const { return buffer_; }
    [[nodiscard]] std::uint64_t* result() const { return result_; }

    void copy(void* to, const void* from, std::size_t bytes) const;
    void copy_now(void* to, const void* from, std::size_t bytes) const;
    void finish() const;
    // Leaves the work to `complete`.
    void leave_running() const { lane_->has_work = true; }

   private:
    lane* lane_;
    std::unique_lock<std::mutex> lock_;
    std::byte* buffer_;
    std::uint64_t* result_;
  };

  void complete();

 private:
  static constexpr std::size_t count = 32;

  std::array<lane, count> lanes_;
  pinned_memory buffers_{count * buffer_bytes};
};

}  // namespace tally::detail::shmem
