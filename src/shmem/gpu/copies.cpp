#include "shmem/gpu/copies.hpp"

#include <atomic>
#include <map>
#include <mutex>

#include "shmem/gpu/driver.hpp"
#include "team/world.hpp"

namespace tally::detail::shmem {
namespace {

struct registry {
  std::mutex mutex;
  std::map<device::copy_finder, bool> is_current;
  std::atomic<bool> any_behind = false;
  device::state value{};
  CUcontext context = nullptr;
};

registry& all() {
  static auto* const only = new registry;  // it is used as programs load and exit
  return *only;
}

// The mutex is held.
void write_copies() {
  registry& copies = all();
  if (copies.context == nullptr) return;
  const context_scope scope(copies.context);
  const owned_stream stream = make_urgent_stream();
  copies.any_behind = false;
  for (auto& [find, is_current] : copies.is_current) {
    void* address = nullptr;
    if (is_current) continue;
    is_current = find(&address) == cudaSuccess;
    if (is_current) {
      check_cuda(cudaMemcpyAsync(address, &copies.value, sizeof(copies.value), cudaMemcpyDefault,
                                 stream.get()),
                 "telling kernels about the PEs");
    } else {
      copies.any_behind = true;
    }
  }
  check_cuda(cudaStreamSynchronize(stream.get()), "telling kernels about the PEs");
}

}  // namespace

void publish_state(const device::state& now, CUcontext context) {
  const std::scoped_lock lock(all().mutex);
  all().value = now;
  all().context = context;
  for (auto& copy : all().is_current) copy.second = false;
  write_copies();
}

void withdraw_state(bool context_lives) {
  if (context_lives) publish_state({}, all().context);
  publish_state({}, nullptr);
}

void catch_up_on_copies() {
  if (!all().any_behind) return;
  const std::scoped_lock lock(all().mutex);
  write_copies();
}

}  // namespace tally::detail::shmem

using tally::detail::shmem::all;

void tally_shmem::gpu::add_copy(copy_finder find) {
  const std::scoped_lock lock(all().mutex);
  all().is_current[find] = false;
  try {
    tally::detail::shmem::write_copies();
  } catch (const std::exception& error) {
    tally::detail::fail_here(std::string("while a library with NVSHMEM kernels loads: ") +
                             error.what());
  }
}

void tally_shmem::gpu::remove_copy(copy_finder find) {
  const std::scoped_lock lock(all().mutex);
  all().is_current.erase(find);
}
