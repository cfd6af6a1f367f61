#include "shmem/gpu/lanes.hpp"

#include <thread>

namespace tally::detail::shmem {

lanes::lease::lease(lanes& all) {
  std::size_t index = 0;
  for (;; index = (index + 1) % count) {
    lane_ = &all.lanes_[index];
    lock_ = std::unique_lock(lane_->mutex, std::try_to_lock);
    if (lock_) break;
    std::this_thread::yield();
  }
  if (!lane_->stream) lane_->stream = make_urgent_stream();
  buffer_ = all.buffers_.data() + (index * buffer_bytes);
  result_ = all.buffers_.for_gpu(reinterpret_cast<std::uint64_t*>(buffer_));
}

void lanes::lease::copy(void* to, const void* from, std::size_t bytes) const {
  check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream()), "copying");
}

void lanes::lease::copy_now(void* to, const void* from, std::size_t bytes) const {
  copy(to, from, bytes);
  finish();
}

void lanes::lease::finish() const {
  check_cuda(cudaStreamSynchronize(stream()), "running the call");
  lane_->has_work = false;
}

// A thread that holds such a lane finishes its work before it starts a wait there.
void lanes::complete() {
  for (lane& each : lanes_) {
    while (each.has_work) {
      const std::unique_lock lock(each.mutex, std::try_to_lock);
      if (!lock) continue;
      check_cuda(cudaStreamSynchronize(each.stream.get()), "completing a transfer");
      each.has_work = false;
    }
  }
}

}  // namespace tally::detail::shmem
