#include <string_view>
#include <tally-shmem/gpu/collectives.cuh>
#include <tally-shmem/gpu/waits.cuh>
#include <tally/detail/core/gpu_call.hpp>

#include "shmem/gpu/kernels.hpp"
#include "shmem/gpu/packs.cuh"

namespace tally::detail::shmem {
namespace {

using tally_shmem::collective;

// The call's name must be where the GPU can read it.
template <class Command>
struct named {
  Command command;
  char name[device::name_bytes] = {};

  explicit named(const Command& given) : command(given) {
    std::string_view(given.in.name).copy(name, sizeof(name) - 1);
  }

  [[nodiscard]] __device__ Command get() const {
    Command own = command;
    own.in.name = name;
    return own;
  }
};

__device__ device::crew all_threads() {
  if (gridDim.x == 1) return device::this_block();
  return {device::crew::scope::grid, (blockIdx.x * blockDim.x) + threadIdx.x,
          gridDim.x * blockDim.x};
}

template <class Command>
__global__ void run_command(const __grid_constant__ named<Command> given, std::uint64_t* result) {
  const std::uint64_t value = device::run(given.get(), all_threads());
  if (result != nullptr) *result = value;
}

__global__ void run_barrier(const __grid_constant__ named<collective> given,
                            std::uint32_t signature, bool completes) {
  device::part own;
  device::take_part(own, given.get(), all_threads());
  device::meet(own, signature, completes);
}

__global__ void run_data(const __grid_constant__ named<collective> given) {
  device::part own;
  device::take_part(own, given.get(), all_threads());
  device::move_data(own, is_reduction(given.command));
}

__global__ void __launch_bounds__(block_threads, reduction_blocks_each)
    run_near_reduction(const __grid_constant__ named<collective> given) {
  device::part own;
  device::take_part(own, given.get(), all_threads());
  reduce_in_packs(own);
}

__global__ void run_errands() {
  __shared__ device::word range[2];
  const device::crew all = device::this_block();
  if (all.rank == 0) {
    while (!device::try_errand_lock()) __nanosleep(200);
    range[0] = device::fresh(device::here.books->errands_served);
    range[1] = device::fresh(device::here.desk->errands_posted);
    __threadfence_system();
  }
  all.sync();
  for (device::word next = range[0]; next < range[1]; ++next) device::serve_errand(all, next);
  if (all.rank == 0) device::release_errand_lock();
}

void check_launch() { check_cuda(cudaGetLastError(), "launching a kernel of tally's"); }

template <class Command>
void launch_on(unsigned blocks, unsigned threads, const Command& command, std::uint64_t* result,
               cudaStream_t stream) {
  run_command<<<blocks, threads, 0, stream>>>(named<Command>(command), result);
  check_launch();
}

template <class... Kernels>
void load(Kernels*... kernels) {
  cudaFuncAttributes unused{};
  (check_cuda(cudaFuncGetAttributes(&unused, kernels), "loading tally's kernels"), ...);
}

}  // namespace

void warm_up_kernels(cudaStream_t stream) {
  load(run_command<tally_shmem::transfer>, run_command<tally_shmem::update>,
       run_command<tally_shmem::watch>, run_command<tally_shmem::ordering>, run_barrier, run_data,
       run_near_reduction, run_errands);
  // These have the largest stacks, and with no elements they do nothing.
  collective nothing{};
  nothing.in = {"nvshmem_init", 1};
  nothing.what = collective::kind::fcollect;
  launch_data(nothing, 1, stream);
  nothing.what = collective::kind::reduce;
  launch_near_reduction(nothing, 1, stream);
  check_cuda(cudaStreamSynchronize(stream), "loading tally's kernels");
}

void launch(const tally_shmem::update& command, std::uint64_t* result, cudaStream_t stream) {
  launch_on(1, 1, command, result, stream);
}

void launch(const tally_shmem::watch& command, std::uint64_t* result, cudaStream_t stream) {
  launch_on(1, 1, command, result, stream);
}

void launch(const tally_shmem::ordering& command, std::uint64_t* result, cudaStream_t stream) {
  launch_on(1, 1, command, result, stream);
}

void launch_transfer(const tally_shmem::transfer& command, unsigned blocks, cudaStream_t stream) {
  launch_on(blocks, block_threads, command, nullptr, stream);
}

void launch_barrier(const collective& command, std::uint32_t signature, bool completes,
                    cudaStream_t stream) {
  run_barrier<<<1, 32, 0, stream>>>(named<collective>(command), signature, completes);
  check_launch();
}

void launch_data(const collective& command, unsigned blocks, cudaStream_t stream) {
  run_data<<<blocks, block_threads, 0, stream>>>(named<collective>(command));
  check_launch();
}

void launch_near_reduction(const collective& command, unsigned blocks, cudaStream_t stream) {
  run_near_reduction<<<blocks, block_threads, 0, stream>>>(named<collective>(command));
  check_launch();
}

void launch_errands(cudaStream_t stream) {
  run_errands<<<1, block_threads, 0, stream>>>();
  check_launch();
}

}  // namespace tally::detail::shmem
