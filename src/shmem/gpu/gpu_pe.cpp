#include "shmem/gpu/gpu_pe.hpp"

#include <fmt/core.h>

#include "core/cuda/devices.hpp"
#include "core/launchers.hpp"
#include "shmem/gpu/kernels.hpp"
#include "shmem/runtime.hpp"

namespace tally::detail::shmem {
namespace {

using namespace std::chrono_literals;
using tally_shmem::most_teams;

// Growing takes a millisecond or so for each PE of the machine.
constexpr std::size_t least_growth = std::size_t{32} << 20;
// What cudaMalloc gives, and more.
constexpr std::size_t least_alignment = 512;

CUcontext chosen_context() {
  int device = 0;
  check_cuda(cudaGetDevice(&device), "finding this PE's GPU");
  usable_gpu(device);
  if (current_context() == nullptr) check_cuda(cudaSetDevice(device), "starting");
  return current_context();
}

// Where each table starts, before the heap.
struct table_layout {
  std::size_t peers;
  std::size_t members;
  std::size_t flags;
  std::size_t stream_flags;
  std::size_t scratch;
  std::size_t size;

  explicit table_layout(const job& all) {
    const auto pes = static_cast<std::size_t>(all.size());
    const auto after = [](std::size_t start, std::size_t bytes) {
      return round_up(start + bytes, 256);
    };
    peers = after(0, sizeof(device::ledger));
    members = after(peers, pes * sizeof(device::peer));
    flags = after(members, most_teams * pes * sizeof(int));
    stream_flags = after(flags, most_teams * pes * 2 * sizeof(device::word));
    scratch = after(stream_flags, most_teams * pes * 2 * sizeof(std::uint32_t));
    size = round_up(scratch + (all.spans_machines() ? most_teams * device::scratch_bytes : 0),
                    mapped_memory::page);
  }
};

}  // namespace

gpu_pe::gpu_pe(const char* name)
    : context_(chosen_context()),
      context_id_(current_context_id()),
      facts_(survey_gpus(name)),
      tables_size_(table_layout(running->pes).size),
      memory_(name, running->teams.find(SHMEM_TEAM_SHARED)->pes, facts_.device,
              tables_size_ + facts_.heap_limit),
      blocks_(facts_.heap_limit),
      attendant_(desk(), state_) {
  if (const auto full = memory_.grow(name, running->teams.world(), tables_size_)) {
    throw exception(failure::out_of_memory,
                    fmt::format("the GPU of PE {} is full: end what else is using it", *full));
  }
  lay_out_tables();
  describe_peers();
  publish_state(state_, context_);
  describe_team(tally_shmem::world_team, &running->teams.world());
  warm_up_kernels(lanes::lease(lanes_).stream());
  if (running->host) running->host->use_gpu(&errands_.emplace(desk(), context_));
}

gpu_pe::~gpu_pe() {
  if (running->host) running->host->use_gpu(nullptr);
}

bool gpu_pe::has_its_context() const {
  unsigned long long id = 0;
  return driver().context_id(context_, &id) == CUDA_SUCCESS && id == context_id_;
}

void gpu_pe::abandon() {
  std::atomic_ref(desk().is_ending) = 1;
  attendant_.stop();
  if (running->host) running->host->use_gpu(nullptr);
}

device::front_desk& gpu_pe::desk() const {
  return *reinterpret_cast<device::front_desk*>(desk_.data());
}

void gpu_pe::lay_out_tables() {
  const table_layout at(running->pes);
  char* const start = memory_.start();
  state_.heap = start + at.size;
  state_.start = start;
  state_.books = reinterpret_cast<device::ledger*>(start);
  state_.peers = reinterpret_cast<device::peer*>(start + at.peers);
  state_.members = reinterpret_cast<int*>(start + at.members);
  state_.flags = reinterpret_cast<device::word*>(start + at.flags);
  state_.scratch = start + at.scratch;
  state_.desk = desk_.for_gpu(&desk());
  stream_flags_ = reinterpret_cast<std::uint32_t*>(start + at.stream_flags);
  const lanes::lease lane(lanes_);
  check_cuda(cudaMemsetAsync(start, 0, at.scratch, lane.stream()), "clearing its tables");
  lane.finish();
}

void gpu_pe::describe_peers() {
  const job& pes = running->pes;
  std::vector<device::peer> peers;
  for (int pe = 0; const bool takes_atomics : facts_.takes_atomics) {
    peers.push_back({distance_to(pe), pes.slot_of(pe) >= 0, takes_atomics});
    ++pe;
  }
  lanes::lease(lanes_).copy_now(state_.peers, peers.data(), std::span(peers).size_bytes());
  int first = pes.pe();
  int last = first + 1;
  while (first > 0 && pes.slot_of(first - 1) >= 0) --first;
  while (last < pes.size() && pes.slot_of(last) >= 0) ++last;
  state_.spacing = memory_.spacing();
  state_.first_close = first;
  state_.close_count = static_cast<std::uint32_t>(last - first);
  const bool all_take_atomics = std::all_of(peers.begin() + first, peers.begin() + last,
                                            std::mem_fn(&device::peer::has_atomics));
  state_.atomic_count = all_take_atomics ? state_.close_count : 0;
  state_.pe = pes.pe();
  state_.pes = pes.size();
  state_.spans_machines = pes.spans_machines();
  state_.allows_own_memory = environment("TALLY_NVSHMEM_OWN_MEMORY") == "1";
}

std::ptrdiff_t gpu_pe::distance_to(int pe) const {
  const job& pes = running->pes;
  return (pes.slot_of(pe) - pes.slot_of(pes.pe())) * memory_.spacing();
}

char* gpu_pe::on_peer(const void* address, std::size_t bytes, int pe) const {
  if (pe < 0 || pe >= state_.pes || running->pes.slot_of(pe) < 0) return nullptr;
  if (!state_.holds(address, bytes)) return nullptr;
  return static_cast<char*>(const_cast<void*>(address)) + distance_to(pe);
}

std::uint32_t* gpu_pe::stream_flags(int team) const {
  return stream_flags_ + (std::ptrdiff_t{2} * team * state_.pes);
}

unsigned gpu_pe::blocks_for(std::size_t bytes, std::size_t bytes_each,
                            unsigned per_processor) const {
  const auto most = static_cast<std::size_t>(facts_.processors) * per_processor;
  return static_cast<unsigned>(
      std::clamp<std::size_t>(bytes / bytes_each / block_threads, 1, most));
}

void gpu_pe::describe_team(int team, const group* members) {
  const lanes::lease lane(lanes_);
  device::team_record record{};
  if (members != nullptr) {
    const std::vector<int>& pes = members->members();
    const auto is_near = [](int pe) { return running->pes.slot_of(pe) >= 0; };
    record = {members->size(), members->rank(), 0, std::ranges::all_of(pes, is_near)};
    const std::ptrdiff_t row = std::ptrdiff_t{team} * state_.pes;
    lane.copy(state_.members + row, pes.data(), std::span(pes).size_bytes());
    const std::size_t flag_bytes = 2 * static_cast<std::size_t>(state_.pes) * sizeof(device::word);
    check_cuda(cudaMemsetAsync(state_.flags + (2 * row), 0, flag_bytes, lane.stream()),
               "clearing its tables");
  }
  lane.copy_now(&state_.books->teams[team], &record, sizeof(record));
}

// Many programs do not check for null, and crash on it later.
void gpu_pe::explain_null(const char* name, std::size_t size, std::optional<int> full_pe) {
  if (std::exchange(has_explained_, true) || state_.pe != 0) return;
  const std::string cause =
      full_pe ? fmt::format(
                    "the GPU of PE {} is full, with {} in each PE's symmetric heap; PEs that "
                    "share a GPU share its memory",
                    *full_pe, state_.heap_size)
              : fmt::format("the symmetric heap can have {}, and its largest free block {}; {}",
                            facts_.heap_limit, blocks_.largest_gap(),
                            facts_.is_limit_set
                                ? "raise NVSHMEM_SYMMETRIC_SIZE or `--heap`, or leave them out"
                                : "that is all the GPU's memory");
  tell_user(fmt::format("{} returns null for {} bytes: {}", name, size, cause));
}

char* gpu_pe::allocate(const char* name, std::size_t size, std::size_t alignment) {
  if (alignment > mapped_memory::page) return nullptr;
  const std::optional<std::size_t> offset =
      blocks_.allocate(size, std::max(alignment, least_alignment));
  if (!offset) {
    explain_null(name, size, std::nullopt);
    return nullptr;
  }
  if (*offset + size > state_.heap_size) {
    const std::size_t wanted = round_up(
        std::min(round_up(*offset + size, least_growth), facts_.heap_limit), mapped_memory::page);
    if (const auto full = memory_.grow(name, running->teams.world(), tables_size_ + wanted)) {
      blocks_.free(*offset);
      explain_null(name, size, full);
      return nullptr;
    }
    state_.heap_size = wanted;
    publish_state(state_, context_);
  }
  return state_.heap + *offset;
}

void gpu_pe::complete(const char* name) {
  lanes_.complete();
  attendant_.catch_up();
  running->quiet(name);
}

// The work there may be waiting for this very call. A wait in a call of ours shows soon, and any
// other is given two seconds, once.
void gpu_pe::let_default_stream_finish() {
  cudaStreamCaptureStatus unused{};
  const bool may_ask = cudaStreamIsCapturing(cudaStreamLegacy, &unused) == cudaSuccess;
  const clock::time_point limit = clock::now() + 2s;
  const device::word beat = attendant_.last_beat();
  while (may_ask && cudaStreamQuery(cudaStreamLegacy) == cudaErrorNotReady) {
    if (clock::now() > limit) default_stream_is_stuck_ = true;
    if (default_stream_is_stuck_ || attendant_.last_beat() != beat ||
        attendant_.is_stream_held_long())
      return;
    std::this_thread::yield();
  }
  default_stream_is_stuck_ = false;
  static_cast<void>(cudaGetLastError());
}

}  // namespace tally::detail::shmem
