// What a PE holds once it has settled on a GPU: the heap, the tables that kernels read, and the
// threads that serve them.
#pragma once

#include "shmem/gpu/attendant.hpp"
#include "shmem/gpu/errands.hpp"
#include "shmem/gpu/lanes.hpp"
#include "shmem/gpu/mapped_memory.hpp"
#include "shmem/gpu/survey.hpp"
#include "shmem/heap.hpp"

namespace tally::detail::shmem {

// Its context is current for every call but the constructor and `abandon`.
class gpu_pe {
 public:
  // It is collective, and takes this thread's GPU.
  explicit gpu_pe(const char* name);
  ~gpu_pe();
  gpu_pe(const gpu_pe&) = delete;
  gpu_pe& operator=(const gpu_pe&) = delete;

  [[nodiscard]] CUcontext context() const { return context_; }
  // False after cudaDeviceReset.
  [[nodiscard]] bool has_its_context() const;
  // Stops its threads and its waiting kernels, and frees nothing.
  void abandon();

  [[nodiscard]] const device::state& state() const { return state_; }
  [[nodiscard]] bool some_share_a_gpu() const { return facts_.some_share; }
  // Null for a bad PE, one of another machine, or bytes outside the heap.
  [[nodiscard]] char* on_peer(const void* address, std::size_t bytes, int pe) const;
  // A team's words for barriers on streams, one for each PE: that it has arrived, and after all
  // those, that it has yet to see this one's arrival.
  [[nodiscard]] std::uint32_t* stream_flags(int team) const;
  [[nodiscard]] std::ptrdiff_t distance_to(int pe) const;
  // Enough to fill the GPU, or to give each thread that many bytes.
  [[nodiscard]] unsigned blocks_for(std::size_t bytes, std::size_t bytes_each,
                                    unsigned per_processor = 8) const;

  // It is collective, and leaves the barrier to the caller. Null if the heap is full.
  char* allocate(const char* name, std::size_t size, std::size_t alignment);
  [[nodiscard]] heap_blocks& blocks() { return blocks_; }

  // With null, the team is no more.
  void describe_team(int team, const group* members);

  // Completes the host's transfers, and those of finished kernels.
  void complete(const char* name);
  // Programs often count on a collective call to follow the work on the default stream, which with
  // NVSHMEM it mostly does by chance.
  void let_default_stream_finish();

  [[nodiscard]] lanes& host_lanes() { return lanes_; }
  [[nodiscard]] attendant& attending() { return attendant_; }

 private:
  [[nodiscard]] device::front_desk& desk() const;
  void lay_out_tables();
  void describe_peers();
  void explain_null(const char* name, std::size_t size, std::optional<int> full_pe);

  CUcontext context_;
  std::uint64_t context_id_;
  gpu_survey facts_;
  device::state state_{};
  std::size_t tables_size_;
  std::uint32_t* stream_flags_ = nullptr;
  mapped_memory memory_;
  heap_blocks blocks_;
  pinned_memory desk_{sizeof(device::front_desk)};
  lanes lanes_;
  attendant attendant_;
  std::optional<errands> errands_;
  bool has_explained_ = false;
  std::atomic<bool> default_stream_is_stuck_ = false;
};

}  // namespace tally::detail::shmem
