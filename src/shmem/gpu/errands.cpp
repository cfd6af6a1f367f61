#include "shmem/gpu/errands.hpp"

#include <fmt/core.h>

#include "shmem/gpu/driver.hpp"
#include "shmem/gpu/kernels.hpp"
#include "team/world.hpp"

namespace tally::detail::shmem {

using kind = device::message_header::kind;

errands::errands(device::front_desk& desk, CUcontext context)
    : desk_(&desk),
      launcher_(background_thread([this, context] { launch_while_needed(context); })) {}

errands::~errands() {
  {
    const std::scoped_lock lock(mutex_);
    stopped_ = true;
  }
  changed_.notify_one();
  launcher_.join();
}

device::word errands::served() const {
  return std::atomic_ref(desk_->errands_served).load(std::memory_order_acquire);
}

// Once the PE is ending, no kernel may be left to serve them.
void errands::await(device::word count) const {
  while (served() < count && std::atomic_ref(desk_->is_ending) == 0) std::this_thread::yield();
}

device::message& errands::next(kind what, location at, std::ptrdiff_t stride, elements all) {
  if (posted_ >= device::ring_size) await(posted_ - device::ring_size + 1);
  device::message& errand = desk_->errands[posted_ % device::ring_size];
  errand.header = {what,
                   {},
                   -1,
                   static_cast<std::uint32_t>(all.count),
                   static_cast<std::uint32_t>(all.width),
                   at,
                   stride,
                   0,
                   0};
  return errand;
}

void errands::post() {
  const std::scoped_lock lock(mutex_);
  std::atomic_ref(desk_->errands_posted).store(++posted_, std::memory_order_release);
  changed_.notify_one();
}

void errands::put(location at, std::ptrdiff_t stride, const std::byte* packed, elements all) {
  std::memcpy(next(kind::put, at, stride, all).payload, packed, all.count * all.width);
  post();
}

void errands::get(std::byte* packed, location at, std::ptrdiff_t stride, elements all) {
  const device::message& errand = next(kind::get, at, stride, all);
  post();
  settle();
  std::memcpy(packed, errand.payload, all.count * all.width);
}

void errands::update(location at, std::size_t width, const atomic_step& step, void* fetched) {
  device::message& errand = next(kind::update, at, 0, {1, width});
  errand.header.op = step.op;
  errand.header.operand = step.operand;
  errand.header.expected = step.expected;
  post();
  if (fetched == nullptr) return;
  settle();
  std::memcpy(fetched, errand.payload, width);
}

void errands::launch_while_needed(CUcontext context) try {
  const context_scope scope(context);
  const owned_stream stream = make_urgent_stream();
  for (std::unique_lock lock(mutex_);; lock.lock()) {
    changed_.wait(lock, [&] { return stopped_ || served() < posted_; });
    if (stopped_) return;
    lock.unlock();
    launch_errands(stream.get());
    check_cuda(cudaStreamSynchronize(stream.get()), "serving another machine");
  }
} catch (const std::exception& error) {
  if (std::atomic_ref(desk_->is_ending) == 0) {
    fail_here(fmt::format("PE {}: {}", joined_world()->pe(), error.what()));
  }
}

}  // namespace tally::detail::shmem
