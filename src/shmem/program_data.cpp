// Pages are copied by raw system calls: a sanitizer would object to the gaps between variables.
#include "shmem/program_data.hpp"

#include <link.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <span>

namespace tally::detail::shmem {
namespace {

void add_segment(std::vector<segment>& all, std::uintptr_t start, std::uintptr_t end) {
  if (start >= end) return;
  const std::size_t offset = all.empty() ? 0 : all.back().offset + all.back().size;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers
  all.push_back({reinterpret_cast<std::byte*>(start), end - start, offset});
}

int read_executable(dl_phdr_info* object, std::size_t /*size*/, void* result) {
  program_data& data = *static_cast<program_data*>(result);
  const std::span headers(object->dlpi_phdr, object->dlpi_phnum);
  const std::size_t page = page_size();
  // The loader makes the first pages of the data read-only once it has relocated them.
  std::uintptr_t sealed = 0;
  std::uintptr_t sealed_end = 0;
  for (const auto& header : headers) {
    if (header.p_type != PT_GNU_RELRO) continue;
    sealed = (object->dlpi_addr + header.p_vaddr) / page * page;
    sealed_end = (object->dlpi_addr + header.p_vaddr + header.p_memsz) / page * page;
  }
  add_segment(data.constants, sealed, sealed_end);
  for (const auto& header : headers) {
    if (header.p_type != PT_LOAD) continue;
    const std::uintptr_t start = (object->dlpi_addr + header.p_vaddr) / page * page;
    const std::uintptr_t end = round_up(object->dlpi_addr + header.p_vaddr + header.p_memsz, page);
    if ((header.p_flags & PF_W) == 0) {
      add_segment(data.constants, start, end);
    } else {
      add_segment(data.variables, start, std::min(end, sealed));
      add_segment(data.variables, std::max(start, sealed_end), end);
    }
  }
  return 1;  // the executable comes first
}

__attribute__((no_sanitize("address", "thread"))) bool is_zero(const std::byte* page,
                                                               std::size_t size) {
  using word [[gnu::may_alias]] = std::uint64_t;
  const auto* words = reinterpret_cast<const word*>(page);
  std::uint64_t any = 0;
  for (std::size_t k = 0; k < size / sizeof(word); ++k) any |= words[k];
  return any == 0;
}

// `how` is SYS_pread64 or SYS_pwrite64.
bool copy_pages(long how, int file, std::byte* memory, std::size_t size, std::size_t offset) {
  for (std::size_t done = 0; done < size;) {
    const long count = syscall(how, file, memory + done, size - done, offset + done);
    if (count <= 0 && errno != EINTR) return false;
    done += static_cast<std::size_t>(std::max(count, 0L));
  }
  return true;
}

// Pages of zeros stay holes, so a large array takes no memory until it is used.
void move_to_file(const segment& part, int file, std::size_t offset) {
  if (part.size == 0) return;
  const std::size_t page = page_size();
  for (std::size_t at = 0; at < part.size; at += page) {
    const std::size_t first = at;
    while (at < part.size && !is_zero(part.start + at, page)) at += page;
    if (!copy_pages(SYS_pwrite64, file, part.start + first, at - first, offset + first)) {
      throw_system_error("copy the program's variables to shared memory");
    }
  }
  if (mmap(part.start, part.size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file,
           static_cast<off_t>(offset)) == MAP_FAILED) {
    throw_system_error("share the program's variables");
  }
}

struct shared_variables {
  std::span<const segment> parts;
  int file = -1;
  std::size_t offset = 0;

  [[nodiscard]] std::size_t size() const { return parts.back().offset + parts.back().size; }
};

shared_variables shared;
// The variables as they were when this thread began to fork, or null for want of memory.
thread_local std::byte* snapshot = nullptr;

void before_fork() {
  if (shared.parts.empty()) return;
  void* copy = mmap(nullptr, shared.size(), PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (copy == MAP_FAILED) return;
  snapshot = static_cast<std::byte*>(copy);
  const auto next = [](int kind, std::size_t from) {
    const off_t found = lseek(shared.file, static_cast<off_t>(shared.offset + from), kind);
    if (found < 0) return kind == SEEK_DATA && errno != ENXIO ? from : shared.size();
    return std::min(static_cast<std::size_t>(found) - shared.offset, shared.size());
  };
  for (std::size_t at = next(SEEK_DATA, 0); at < shared.size(); at = next(SEEK_DATA, at)) {
    const std::size_t end = next(SEEK_HOLE, at);
    if (!copy_pages(SYS_pread64, shared.file, snapshot + at, end - at, shared.offset + at)) {
      munmap(std::exchange(snapshot, nullptr), shared.size());
      return;
    }
    at = end;
  }
}

void in_parent() {
  if (snapshot != nullptr) munmap(std::exchange(snapshot, nullptr), shared.size());
}

void in_child() {
  for (const segment& part : std::exchange(shared.parts, {})) {
    if (snapshot == nullptr || mremap(snapshot + part.offset, part.size, part.size,
                                      MREMAP_MAYMOVE | MREMAP_FIXED, part.start) == MAP_FAILED) {
      tell_user("there is no memory for the variables of a forked process");
      _exit(EXIT_FAILURE);
    }
  }
  snapshot = nullptr;
}

}  // namespace

program_data::program_data() { dl_iterate_phdr(read_executable, this); }

void program_data::share(const descriptor& file, std::size_t offset) const {
  for (const segment& part : variables) move_to_file(part, file.get(), offset + part.offset);
  shared = {variables, file.get(), offset};
  errno = pthread_atfork(before_fork, in_parent, in_child);
  if (errno != 0) throw_system_error("add a fork handler");
}

}  // namespace tally::detail::shmem
