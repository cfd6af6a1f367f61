#include "shmem/gpu/survey.hpp"

#include <set>

#include "core/cuda/runtime.hpp"
#include "shmem/runtime.hpp"
#include "shmem/settings.hpp"

namespace tally::detail::shmem {
namespace {

// Programs set the heap's size to that of their large arrays, and count on room for small ones.
constexpr std::size_t slack = 256 << 10;

bool is_same(const cudaUUID_t& a, const cudaUUID_t& b) {
  return std::ranges::equal(a.bytes, b.bytes);
}

// A GPU that this process cannot see is taken to have none.
bool has_atomics_with(int device, const cudaUUID_t& other) {
  for (const gpu_info& each : gpus()) {
    cudaDeviceProp properties{};
    check_cuda(cudaGetDeviceProperties(&properties, each.device), "reading its properties");
    if (!is_same(properties.uuid, other)) continue;
    int answer = 0;
    check_cuda(cudaDeviceGetP2PAttribute(&answer, cudaDevP2PAttrNativeAtomicSupported, device,
                                         each.device),
               "reading its properties");
    return answer != 0;
  }
  return false;
}

}  // namespace

gpu_survey survey_gpus(const char* name) {
  const job& pes = running->pes;
  gpu_survey found{};
  cudaDeviceProp properties{};
  check_cuda(cudaGetDevice(&found.device), "finding this PE's GPU");
  check_cuda(cudaGetDeviceProperties(&properties, found.device), "reading its properties");
  found.processors = properties.multiProcessorCount;
  const std::optional<std::size_t> limit = gpu_heap_limit(pes.machine().count());
  found.is_limit_set = limit && *limit < properties.totalGlobalMem;
  found.heap_limit = found.is_limit_set ? limit.value_or(0) + slack : properties.totalGlobalMem;

  struct offer {
    cudaUUID_t gpu;
    std::size_t heap_limit;
  };
  const std::vector<offer> all =
      running->teams.world().gather_values({name}, offer{properties.uuid, found.heap_limit});
  std::set<std::string_view> distinct;
  for (int pe = 0; const offer& other : all) {
    found.heap_limit = std::min(found.heap_limit, other.heap_limit);
    distinct.emplace(other.gpu.bytes, sizeof(other.gpu.bytes));
    found.takes_atomics.push_back(
        pes.slot_of(pe++) >= 0 &&
        (is_same(other.gpu, properties.uuid) || has_atomics_with(found.device, other.gpu)));
  }
  found.some_share = distinct.size() < all.size();
  return found;
}

}  // namespace tally::detail::shmem
