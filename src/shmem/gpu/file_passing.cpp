#include "shmem/gpu/file_passing.hpp"

#include <cerrno>
#include <cstring>

namespace tally::detail::shmem {
namespace {

// One byte, with room for one file.
struct letter {
  char byte = 0;
  iovec body{&byte, 1};
  alignas(cmsghdr) char enclosure[CMSG_SPACE(sizeof(int))] = {};
  msghdr header{};

  explicit letter(file_port::address& other) {
    header.msg_name = &other.name;
    header.msg_namelen = other.size;
    header.msg_iov = &body;
    header.msg_iovlen = 1;
    header.msg_control = enclosure;
    header.msg_controllen = sizeof(enclosure);
  }
};

}  // namespace

file_port::file_port()
    : socket_(checked(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0),
                      "make a local socket")) {
  own_.name.sun_family = AF_UNIX;
  auto* const name = reinterpret_cast<sockaddr*>(&own_.name);
  // Given no name, the system picks an abstract one.
  checked(bind(socket_.get(), name, sizeof(sa_family_t)), "name a local socket");
  checked(getsockname(socket_.get(), name, &own_.size), "name a local socket");
}

void file_port::send(const descriptor& file, address to) const {
  letter out(to);
  cmsghdr* const rights = CMSG_FIRSTHDR(&out.header);
  rights->cmsg_level = SOL_SOCKET;
  rights->cmsg_type = SCM_RIGHTS;
  rights->cmsg_len = CMSG_LEN(sizeof(int));
  const int number = file.get();
  std::memcpy(CMSG_DATA(rights), &number, sizeof(number));
  checked(sendmsg(socket_.get(), &out.header, MSG_NOSIGNAL), "reach it over a local socket");
}

// Any process may write to the socket, so what others send is dropped.
descriptor file_port::receive(const address& from) const {
  for (;;) {
    address sender{{}, sizeof(sockaddr_un)};
    letter in(sender);
    checked(recvmsg(socket_.get(), &in.header, MSG_CMSG_CLOEXEC), "receive a file from it");
    int number = -1;
    if (const cmsghdr* const rights = CMSG_FIRSTHDR(&in.header)) {
      std::memcpy(&number, CMSG_DATA(rights), sizeof(number));
    }
    descriptor file(number);
    if (in.header.msg_namelen != from.size) continue;
    if (std::memcmp(&sender.name, &from.name, from.size) != 0) continue;
    if (file.is_open()) return file;
    errno = EMFILE;
    throw_system_error("receive a file from it");
  }
}

}  // namespace tally::detail::shmem
