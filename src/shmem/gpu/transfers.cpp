// Puts, gets, atomics and waits, from the host and on a stream. A copy engine does what it can,
// since it works while kernels fill the GPU. A kernel does the rest, and reports any bad argument.

#include <bit>

#include "shmem/gpu/kernels.hpp"
#include "shmem/gpu/session.hpp"
#include "shmem/gpu/stream_waits.hpp"

namespace tally::detail::shmem {
namespace {

using tally_shmem::update;

void queue_copy(void* to, const void* from, std::size_t bytes, cudaStream_t stream) {
  check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream), "copying");
}

// Stands in for the caller's own memory, if that is where a kernel cannot reach it.
class stand_in {
 public:
  stand_in(const void* given, std::size_t bytes, cudaStream_t stream)
      : given_(const_cast<void*>(given)), bytes_(bytes), stream_(stream) {
    if (given == nullptr || bytes == 0 || bytes >= device::too_many) return;
    cudaPointerAttributes found{};
    check_cuda(cudaPointerGetAttributes(&found, given), "checking a pointer");
    if (found.type != cudaMemoryTypeUnregistered) return;
    check_cuda(cudaMallocAsync(&copy_, bytes, stream), "making room for host memory");
    queue_copy(copy_, given, bytes, stream);
  }
  ~stand_in() {
    if (copy_ != nullptr) static_cast<void>(cudaFreeAsync(copy_, stream_));
  }
  stand_in(const stand_in&) = delete;
  stand_in& operator=(const stand_in&) = delete;

  [[nodiscard]] void* get() const { return copy_ != nullptr ? copy_ : given_; }
  void copy_back() const {
    if (copy_ != nullptr) queue_copy(given_, copy_, bytes_, stream_);
  }

 private:
  void* given_;
  std::size_t bytes_;
  cudaStream_t stream_;
  void* copy_ = nullptr;
};

void queue_data(const gpu_pe& gpu, tally_shmem::transfer c, cudaStream_t stream) {
  c.signals = false;
  const std::size_t bytes = device::times(c.count, c.in.width);
  const void* const local = c.is_put ? c.source : c.dest;
  // NOLINTNEXTLINE(misc-const-correctness): a put writes there
  char* const remote = gpu.on_peer(c.is_put ? c.dest : c.source, bytes, c.pe);
  if (remote != nullptr && local != nullptr && c.dest_stride == 1 && c.source_stride == 1) {
    queue_copy(c.is_put ? remote : c.dest, c.is_put ? c.source : remote, bytes, stream);
    return;
  }
  const std::ptrdiff_t stride = c.is_put ? c.source_stride : c.dest_stride;
  const bool may_be_valid = stride > 0 && bytes <= gpu.state().heap_size;
  const stand_in own(local, may_be_valid ? device::extent_of(c.count, stride, c.in.width) : 0,
                     stream);
  if (c.is_put) {
    c.source = own.get();
  } else {
    c.dest = own.get();
  }
  launch_transfer(c, remote != nullptr ? gpu.blocks_for(bytes, c.in.width) : 1, stream);
  if (!c.is_put) own.copy_back();
}

// Null unless it is aligned, and on this machine.
char* word_on_peer(const gpu_pe& gpu, const void* address, std::size_t width, int pe) {
  return std::bit_cast<std::uintptr_t>(address) % width == 0 ? gpu.on_peer(address, width, pe)
                                                             : nullptr;
}

void queue_signal(const gpu_pe& gpu, tally_shmem::transfer c, cudaStream_t stream) {
  c.count = 0;
  char* const remote = word_on_peer(gpu, c.sig_addr, sizeof(c.signal), c.pe);
  const bool is_store = remote != nullptr && c.sig_op == tally_shmem::signal_set;
  if (!is_store || !queue_store(remote, bytes_of(c.signal), stream)) launch_transfer(c, 1, stream);
}

bool queue_plain_store(const gpu_pe& gpu, const update& c, cudaStream_t stream) {
  char* const remote = word_on_peer(gpu, c.target, c.in.width, c.pe);
  return remote != nullptr && c.op == atomic_op::set &&
         queue_store(remote, bytes_of(c.operand).first(c.in.width), stream);
}

void queue_transfer(const gpu_pe& gpu, const tally_shmem::transfer& c, cudaStream_t stream) {
  if (c.count != 0 || !c.signals) queue_data(gpu, c, stream);
  if (c.signals) queue_signal(gpu, c, stream);
}

std::uint64_t result_in(const lanes::lease& lane, std::size_t width) {
  lane.finish();
  std::uint64_t bits = 0;
  std::memcpy(&bits, lane.buffer(), width);
  return bits;
}

std::uint64_t update_now(gpu_pe& gpu, update c) {
  const lanes::lease lane(gpu.host_lanes());
  const bool stores_result = std::exchange(c.stores_result, false);
  char* const remote = word_on_peer(gpu, c.target, c.in.width, c.pe);
  if (remote != nullptr && c.op == atomic_op::read) {
    lane.copy(lane.buffer(), remote, c.in.width);
  } else if (remote != nullptr && c.op == atomic_op::set) {
    std::memcpy(lane.buffer(), &c.operand, c.in.width);
    if (!queue_plain_store(gpu, c, lane.stream())) lane.copy(remote, lane.buffer(), c.in.width);
  } else {
    launch(c, lane.result(), lane.stream());
  }
  const std::uint64_t before = result_in(lane, c.in.width);
  if (stores_result) lane.copy_now(c.fetch, lane.buffer(), c.in.width);
  return before;
}

void queue_watch(gpu_pe& gpu, tally_shmem::watch c, std::uint64_t* result, cudaStream_t stream) {
  const std::size_t count =
      gpu.state().holds(c.ivars, device::times(c.count, c.in.width)) ? c.count : 0;
  const stand_in status(c.status, count * sizeof(int), stream);
  const stand_in values(c.cmp_values, count * c.in.width, stream);
  const stand_in indices(c.indices, count * sizeof(std::size_t), stream);
  c.status = static_cast<const int*>(status.get());
  c.cmp_values = values.get();
  c.indices = static_cast<std::size_t*>(indices.get());
  launch(c, result, stream);
  indices.copy_back();
}

}  // namespace
}  // namespace tally::detail::shmem

namespace tally_shmem::gpu {

namespace shmem = tally::detail::shmem;
using shmem::gpu_pe;
using shmem::lanes;
using shmem::nvshmem_call;

uint64_t submit(const transfer& command, const cudaStream_t* stream) {
  const nvshmem_call from(command.in.name);
  from.on_gpu([&](gpu_pe& gpu) {
    if (stream != nullptr) {
      shmem::queue_transfer(gpu, command, *stream);
      return;
    }
    const lanes::lease lane(gpu.host_lanes());
    shmem::queue_transfer(gpu, command, lane.stream());
    if (command.blocks) {
      lane.finish();
    } else {
      lane.leave_running();
    }
  });
  return 0;
}

uint64_t submit(const update& command, const cudaStream_t* stream) {
  const nvshmem_call from(command.in.name);
  if (command.stores_result) require_pointer(from.in(), {"fetch", command.fetch});
  return from.on_gpu([&](gpu_pe& gpu) -> uint64_t {
    if (stream != nullptr && !command.fetches) {
      if (!shmem::queue_plain_store(gpu, command, *stream))
        shmem::launch(command, nullptr, *stream);
      return 0;
    }
    if (stream != nullptr)
      tally::detail::check_cuda(cudaStreamSynchronize(*stream), "running the stream");
    return shmem::update_now(gpu, command);
  });
}

uint64_t submit(const watch& command, const cudaStream_t* stream) {
  const nvshmem_call from(command.in.name);
  return from.on_gpu([&](gpu_pe& gpu) -> uint64_t {
    if (stream != nullptr) {
      if (!queue_wait(gpu, command, *stream)) shmem::queue_watch(gpu, command, nullptr, *stream);
      return 0;
    }
    const lanes::lease lane(gpu.host_lanes());
    lane.finish();
    shmem::queue_watch(gpu, command, lane.result(), lane.stream());
    return shmem::result_in(lane, sizeof(uint64_t));
  });
}

// On one machine, work on a stream is complete before the next starts.
uint64_t submit(const ordering& command, const cudaStream_t* stream) {
  const nvshmem_call from(command.in.name);
  if (from.gpu() == nullptr) return 0;
  from.on_gpu([&](gpu_pe& gpu) {
    if (stream == nullptr) {
      gpu.complete(from.name());
    } else if (gpu.state().spans_machines) {
      shmem::launch(command, nullptr, *stream);
    }
  });
  return 0;
}

}  // namespace tally_shmem::gpu
