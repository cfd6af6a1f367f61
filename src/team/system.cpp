#include "team/system.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <iostream>
#include <system_error>

namespace tally::detail {

void throw_system_error(std::string_view doing) {
  const int error = errno;
  throw exception(error == ENOMEM ? failure::out_of_memory : failure::team,
                  fmt::format("cannot {}: {}", doing, std::generic_category().message(error)));
}

descriptor::~descriptor() {
  if (is_open()) close(number_);
}

std::size_t page_size() { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }

shared_mapping::shared_mapping(const descriptor& file, std::size_t offset, std::size_t size,
                               std::size_t aligned_at, std::size_t alignment)
    : size_(round_up(size, page_size())) {
  const std::string doing = fmt::format("map {} bytes of shared memory", size);
  const std::size_t slack = round_up(alignment, page_size());
  void* space =
      mmap(nullptr, size_ + slack, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (space == MAP_FAILED) throw_system_error(doing);
  const std::uintptr_t mark = reinterpret_cast<std::uintptr_t>(space) + aligned_at;
  const std::size_t before = round_up(mark, alignment) - mark;
  data_ = static_cast<std::byte*>(space) + before;
  if (mmap(data_, size_, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED | MAP_NORESERVE, file.get(),
           static_cast<off_t>(offset)) == MAP_FAILED) {
    munmap(space, size_ + slack);
    throw_system_error(doing);
  }
  // Each of these only tidies, so it may fail.
  if (before > 0) munmap(space, before);
  munmap(data_ + size_, slack - before);
  madvise(data_, size_, MADV_DONTDUMP);
}

shared_mapping::~shared_mapping() {
  if (data_ != nullptr) munmap(data_, size_);
}

std::thread background_thread(const std::function<void()>& body) {
  class signals_blocked {
   public:
    signals_blocked() {
      sigset_t all;
      sigfillset(&all);
      pthread_sigmask(SIG_SETMASK, &all, &before_);
    }
    ~signals_blocked() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }
    signals_blocked(const signals_blocked&) = delete;
    signals_blocked& operator=(const signals_blocked&) = delete;

   private:
    sigset_t before_{};
  };
  const signals_blocked inherited;
  return std::thread(body);
}

void tell_user(std::string_view message) {
  const std::string text = fmt::format("tally: {}\n", message);
  // With standard error closed, there is nobody to tell.
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, text.data(), text.size());
}

// Standard output comes first, since flushing all the streams waits for one that is being read.
void flush_output() {
  (void)std::fflush(stdout);
  std::cout.flush();
  (void)std::fflush(nullptr);
}

}  // namespace tally::detail
