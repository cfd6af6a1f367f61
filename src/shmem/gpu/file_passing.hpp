// Hands an open file to another PE of this machine. CUDA shares memory as a file, of a kind that
// cannot be opened again through /proc.
#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include "team/system.hpp"

namespace tally::detail::shmem {

// A local socket with no name in any file system. Its calls never block, and throw if they fail.
class file_port {
 public:
  struct address {
    sockaddr_un name;
    socklen_t size;
  };

  file_port();

  [[nodiscard]] const address& where() const { return own_; }
  void send(const descriptor& file, address to) const;
  // The file has been sent already.
  [[nodiscard]] descriptor receive(const address& from) const;

 private:
  descriptor socket_;
  address own_{{}, sizeof(sockaddr_un)};
};

}  // namespace tally::detail::shmem
