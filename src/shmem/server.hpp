// Serves the requests of PEs on other machines. It has a thread, so they complete while the program
// computes, and any thread that waits in tally takes over, so they need not wait for it to wake.
#pragma once

#include "shmem/request.hpp"

namespace tally::detail::shmem {

// There is one at most, and it lasts for ever.
class server {
 public:
  // `memory` is this PE's.
  server(job& pes, std::byte* memory);

  // After this it makes no call to MPI.
  void stop();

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
  void send_reply(int pe, byte_string packed);

  job* job_;
  std::byte* memory_;
  std::mutex mutex_;
  std::atomic<bool> stopped_ = false;
  std::atomic<bool> helped_ = false;
  byte_string message_;
  std::deque<reply> replies_;
  std::thread thread_;
};

}  // namespace tally::detail::shmem
