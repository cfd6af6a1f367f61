// Collectives from the host and on a stream. A kernel moves the data, between two barriers of the
// kind that costs least where the call is made.
#include "shmem/gpu/faults.hpp"
#include "shmem/gpu/kernels.hpp"
#include "shmem/gpu/session.hpp"
#include "shmem/gpu/stream_waits.hpp"
#include "shmem/reducers.hpp"

namespace tally::detail::shmem {
namespace {

using tally_shmem::collective;

void queue_data(const gpu_pe& gpu, const collective& c, const group& members, cudaStream_t stream) {
  const auto is_near = [](int pe) { return running->pes.slot_of(pe) >= 0; };
  const std::size_t bytes = device::times(c.count, c.in.width);
  if (!std::ranges::all_of(members.members(), is_near)) {
    launch_data(c, 1, stream);
  } else if (is_reduction(c)) {
    launch_near_reduction(c, gpu.blocks_for(bytes, 16, reduction_blocks_each), stream);
  } else {
    launch_data(c, gpu.blocks_for(bytes, 16), stream);
  }
}

void queue_collective(gpu_pe& gpu, const collective& c, const group& members, cudaStream_t stream) {
  const auto meet = [&](std::uint32_t signature, bool completes) {
    if (holds_streams(gpu)) {
      queue_barrier(gpu, c.in.name, c.team, members, signature, stream);
    } else {
      launch_barrier(c, signature, completes, stream);
    }
  };
  meet(signature_of(c, gpu.state()), c.what == collective::kind::barrier);
  if (!moves_data(c)) return;
  queue_data(gpu, c, members, stream);
  meet(device::closing_signature, true);
}

// The host has no arithmetic for 16-bit floating-point numbers.
bool is_short_reduction(const collective& c, const group& members) {
  const bool is_integer =
      c.numbers == number_kind::signed_integer || c.numbers == number_kind::unsigned_integer;
  return c.what == collective::kind::reduce && (is_integer || c.in.width > 2) && c.count > 0 &&
         device::times(c.count, c.in.width * members.members().size()) <= lanes::buffer_bytes;
}

// Its terms travel with the barrier, so it needs no kernel, and no turn on the GPU for one.
void reduce_on_host(gpu_pe& gpu, const collective& c, group& members, const call& what) {
  require_symmetric(c.in, "dest", c.dest, c.count, gpu.state());
  require_symmetric(c.in, "source", c.source, c.count, gpu.state());
  gpu.let_default_stream_finish();
  const lanes::lease lane(gpu.host_lanes());
  const std::span data(lane.buffer(), c.count * c.in.width);
  lane.copy_now(data.data(), c.source, data.size());
  std::vector<const std::byte*> parts;
  for (const byte_view part : members.gather(what, data)) parts.push_back(part.data());
  reduce_parts({c.op, c.numbers}, c.in.width, parts, data);
  if (!queue_store(c.dest, data, lane.stream())) lane.copy(c.dest, data.data(), data.size());
  lane.finish();
}

void run_on_host(const nvshmem_call& from, const collective& c, group& members) {
  const device::state none{};
  call what{{c.in.name, signature_of(c, from.gpu() != nullptr ? from.gpu()->state() : none)}};
  if (is_short_reduction(c, members)) {
    // The addresses are each PE's own affair.
    what = {{c.in.name, signature_of(c, none)}, {{{"nreduce", c.count}}}};
    from.on_gpu([&](gpu_pe& gpu) { reduce_on_host(gpu, c, members, what); });
    return;
  }
  if (moves_data(c)) what.arguments[0] = {"bytes", device::times(c.count, c.in.width)};
  if (c.what == collective::kind::broadcast) what.arguments[1] = {"PE_root", c.root};
  meet_on_host(from, members, what);
  if (!moves_data(c)) return;
  from.on_gpu([&](gpu_pe& gpu) {
    const lanes::lease lane(gpu.host_lanes());
    queue_data(gpu, c, members, lane.stream());
    lane.finish();
    gpu.complete(c.in.name);
  });
  members.barrier(what);
}

}  // namespace
}  // namespace tally::detail::shmem

uint64_t tally_shmem::gpu::submit(const collective& command, const cudaStream_t* stream) {
  namespace shmem = tally::detail::shmem;
  const shmem::nvshmem_call from(command.in.name);
  tally::detail::group& members = from.teams().get(from.in(), command.team).pes;
  if (stream == nullptr) {
    if (command.team == world_team) from.settle_if_chosen();
    shmem::run_on_host(from, command, members);
    return 0;
  }
  if (command.team == world_team) from.settle_on_gpus();
  from.on_gpu([&](shmem::gpu_pe& gpu) { shmem::queue_collective(gpu, command, members, *stream); });
  return 0;
}
