// Serves the requests of PEs on other machines. It has a thread, so they complete while the program
// computes, and any thread that waits in tally takes over, so they need not wait for it to wake.
#pragma once

#include "shmem/request.hpp"

namespace tally::detail::shmem {

// Memory that the CPU cannot address. Operations take effect in their order.
class indirect_memory {
 public:
  virtual ~indirect_memory() = default;

  // `packed` has the elements with no gaps. A put or an update may take until `settle`.
  virtual void put(location at, std::ptrdiff_t stride, const std::byte* packed, elements all) = 0;
  virtual void get(std::byte* packed, location at, std::ptrdiff_t stride, elements all) = 0;
  // `fetched` may be null.
  virtual void update(location at, std::size_t width, const atomic_step& step, void* fetched) = 0;
  virtual void settle() = 0;
};

// There is one at most, and it lasts for ever.
class server {
 public:
  // `memory` is this PE's.
  server(job& pes, std::byte* memory);

  // After this it makes no call to MPI.
  void stop();
  // For locations that are `on_gpu`. It may be null.
  void use_gpu(indirect_memory* memory);

 private:
  struct reply {
    transfer under_way;
    byte_string packed;
  };

  static bool help();
  void run();
  // Returns whether there was anything to do.
  bool poll();
  void serve(int pe, const request& asked, const std::byte* payload);
  void serve_on_gpu(int pe, const request& asked, const std::byte* payload);
  void send_reply(int pe, byte_string packed);

  job* job_;
  std::byte* memory_;
  indirect_memory* gpu_ = nullptr;
  std::mutex mutex_;
  std::atomic<bool> stopped_ = false;
  std::atomic<bool> helped_ = false;
  byte_string message_;
  std::deque<reply> replies_;
  std::thread thread_;
};

}  // namespace tally::detail::shmem
