// The GPU memory of every PE of this machine, mapped into one range of addresses, evenly spaced.
// It grows in place, so it takes only as much of the GPU as the program has allocated.
#pragma once

#include "shmem/gpu/driver.hpp"
#include "shmem/gpu/file_passing.hpp"
#include "team/group.hpp"

namespace tally::detail::shmem {

class mapped_memory {
 public:
  // Sizes are multiples of this, the size of a page on every GPU that tally runs on.
  static constexpr std::size_t page = std::size_t{2} << 20;

  // `near` is the machine's PEs. It is collective over them, with the GPU's context current.
  mapped_memory(const char* name, group& near, int device, std::size_t most);
  ~mapped_memory();
  mapped_memory(const mapped_memory&) = delete;
  mapped_memory& operator=(const mapped_memory&) = delete;

  // Collective over `everyone`. If a GPU is too full, it changes nothing, and returns its PE.
  [[nodiscard]] std::optional<int> grow(const char* name, group& everyone, std::size_t new_size);

  [[nodiscard]] char* start() const;
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::ptrdiff_t spacing() const { return static_cast<std::ptrdiff_t>(spacing_); }

 private:
  class allocation;

  void map(const allocation& part, int slot, std::size_t bytes);
  void map_peers(const char* name, const allocation& mine, std::size_t bytes);

  group* near_;
  CUmemAllocationProp kind_{};
  std::size_t spacing_;
  CUdeviceptr base_ = 0;
  std::size_t size_ = 0;
  std::vector<std::pair<CUdeviceptr, std::size_t>> mapped_;
  file_port port_;
  std::vector<file_port::address> ports_;
};

}  // namespace tally::detail::shmem
