// Does to this PE's GPU memory what other machines ask.
//
// The server only posts errands in host memory. It makes no call to CUDA, which could block behind
// one of the program's that waits for a kernel, while that kernel waits for the errand. A kernel
// that waits serves them; for when there is none, a thread launches one of tally's.
#pragma once

#include <condition_variable>

#include "shmem/gpu/copies.hpp"
#include "shmem/server.hpp"

namespace tally::detail::shmem {

class errands final : public indirect_memory {
 public:
  errands(device::front_desk& desk, CUcontext context);
  ~errands() override;
  errands(const errands&) = delete;
  errands& operator=(const errands&) = delete;

  // The elements fit in one message, as they did for the kernel that asked.
  void put(location at, std::ptrdiff_t stride, const std::byte* packed, elements all) override;
  void get(std::byte* packed, location at, std::ptrdiff_t stride, elements all) override;
  void update(location at, std::size_t width, const atomic_step& step, void* fetched) override;
  void settle() override { await(posted_); }

 private:
  device::message& next(device::message_header::kind what, location at, std::ptrdiff_t stride,
                        elements all);
  void post();
  void await(device::word count) const;
  [[nodiscard]] device::word served() const;
  void launch_while_needed(CUcontext context);

  device::front_desk* desk_;
  std::mutex mutex_;
  std::condition_variable changed_;
  device::word posted_ = 0;
  bool stopped_ = false;
  std::thread launcher_;
};

}  // namespace tally::detail::shmem
