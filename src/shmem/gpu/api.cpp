// NVSHMEM's calls that are no commands: starting and ending, the heap, teams and queries.
#include <fmt/core.h>
#include <nvshmem.h>

#include <bit>

#include "core/launchers.hpp"
#include "shmem/gpu/session.hpp"
#include "team/world.hpp"

using namespace tally::detail;
using namespace tally::detail::shmem;

namespace {

void* allocate(const call& what, std::size_t size, std::size_t alignment, bool clears) {
  const nvshmem_call from(std::string(what.name.text).c_str());
  from.settle_on_gpus();
  if (size == 0) return nullptr;
  if (!std::has_single_bit(alignment)) {
    refuse(from.in(), fmt::format("alignment = {} is not a power of two", alignment));
  }
  meet_on_host(from, running->teams.world(), what);
  void* const block = from.on_gpu([&](gpu_pe& gpu) {
    char* const taken = gpu.allocate(from.name(), size, alignment);
    if (taken == nullptr || !clears) return taken;
    const lanes::lease lane(gpu.host_lanes());
    check_cuda(cudaMemsetAsync(taken, 0, size, lane.stream()), "clearing memory");
    lane.finish();
    return taken;
  });
  running->teams.world().barrier(what);
  return block;
}

// Tells kernels of the teams that a split has made.
int announce(const nvshmem_call& from, int status, nvshmem_team_t parent,
             std::initializer_list<const nvshmem_team_t*> teams) {
  if (status != 0) return status;
  from.on_gpu([&](gpu_pe& gpu) {
    for (const nvshmem_team_t* team : teams) {
      if (const team_state* made = from.teams().find(from.in(), *team)) {
        gpu.describe_team(*team, &made->pes);
      }
    }
  });
  from.teams().get(from.in(), parent).pes.barrier({from.name()});
  return 0;
}

// Before the PEs have joined, only the launcher knows.
int pes_in_job() {
  if (const job* pes = joined_world()) return pes->size();
  return number_in_environment(pes_variable)
      .value_or(started_for_mpi().value_or(mpi_launch{}).pes.value_or(1));
}

}  // namespace

void nvshmem_init() { start_nvshmem("nvshmem_init", NVSHMEM_THREAD_SERIALIZED); }

int nvshmem_init_thread(int requested, int* provided) {
  if (requested < NVSHMEM_THREAD_SINGLE || requested > NVSHMEM_THREAD_MULTIPLE) {
    fail_here(fmt::format(
        "nvshmem_init_thread: requested = {} is none of the NVSHMEM_THREAD_ constants", requested));
  }
  start_nvshmem("nvshmem_init_thread", requested);
  if (provided != nullptr) *provided = running->thread_level;
  return 0;
}

int nvshmemx_init_attr(unsigned int flags, nvshmemx_init_attr_t* attributes) try {
  const bool has_communicator = (flags & NVSHMEMX_INIT_WITH_MPI_COMM) != 0;
  const bool has_id = (flags & NVSHMEMX_INIT_WITH_UNIQUEID) != 0;
  if ((has_communicator || has_id) && attributes == nullptr) {
    throw std::invalid_argument("attributes is a null pointer");
  }
  if (has_communicator) {
    if (attributes->mpi_comm == nullptr) throw std::invalid_argument("mpi_comm is a null pointer");
    take_world_from(attributes->mpi_comm);
  } else if (has_id) {
    const group& all = world_group();
    if (attributes->myrank != all.rank() || attributes->nranks != all.size()) {
      throw std::invalid_argument(
          fmt::format("this process is to be PE {} of {}, and its launcher made it {} of {}: a "
                      "unique id serves only for the launcher's own PEs, so use an MPI "
                      "communicator for any others",
                      attributes->myrank, attributes->nranks, all.rank(), all.size()));
    }
  }
  start_nvshmem("nvshmemx_init_attr", NVSHMEM_THREAD_SERIALIZED);
  return 0;
} catch (const std::exception& error) {
  fail_here(std::string("nvshmemx_init_attr: ") + error.what());
}

int nvshmemx_init_status() {
  const nvshmem_session* const session = current_session();
  if (session == nullptr) return NVSHMEM_STATUS_NOT_INITIALIZED;
  if (!session->gpu) return NVSHMEM_STATUS_IS_BOOTSTRAPPED;
  return session->gpu->some_share_a_gpu() ? NVSHMEM_STATUS_FULL_MPG : NVSHMEM_STATUS_IS_INITIALIZED;
}

void nvshmem_query_thread(int* provided) {
  const nvshmem_call from("nvshmem_query_thread");
  require_pointer(from.in(), {"provided", provided});
  *provided = running->thread_level;
}

void nvshmem_finalize() { finalize_nvshmem("nvshmem_finalize"); }

void* nvshmem_malloc(size_t size) {
  return allocate({"nvshmem_malloc", {{{"size", size}}}}, size, 1, false);
}

void* nvshmem_calloc(size_t count, size_t size) {
  return allocate({"nvshmem_calloc", {{{"count", count}, {"size", size}}}},
                  device::times(count, size), 1, true);
}

void* nvshmem_align(size_t alignment, size_t size) {
  return allocate({"nvshmem_align", {{{"alignment", alignment}, {"size", size}}}}, size, alignment,
                  false);
}

void nvshmem_free(void* ptr) {
  if (ptr == nullptr || is_exiting()) return;
  const nvshmem_call from("nvshmem_free");
  gpu_pe* const gpu = from.gpu();
  const std::size_t offset = gpu != nullptr ? std::bit_cast<std::size_t>(ptr) -
                                                  std::bit_cast<std::size_t>(gpu->state().heap)
                                            : 0;
  if (gpu == nullptr || !gpu->blocks().size_of(offset)) {
    refuse(from.in(),
           fmt::format("ptr = {} is no block of the symmetric heap: it was freed before, "
                       "or did not come from nvshmem_malloc",
                       ptr));
  }
  meet_on_host(from, running->teams.world(), {from.name(), {{{"offset of ptr", offset}}}});
  gpu->blocks().free(offset);
}

void nvshmem_team_get_config(nvshmem_team_t team, nvshmem_team_config_t* config) {
  const nvshmem_call from("nvshmem_team_get_config");
  require_pointer(from.in(), {"config", config});
  if (const team_state* found = from.teams().find(from.in(), team)) {
    config->num_contexts = found->num_contexts;
  }
}

int nvshmem_team_split_strided(nvshmem_team_t parent_team, int start, int stride, int size,
                               const nvshmem_team_config_t* config, long config_mask,
                               nvshmem_team_t* new_team) {
  const nvshmem_call from("nvshmem_team_split_strided");
  if (parent_team == NVSHMEM_TEAM_WORLD) from.settle_on_gpus();
  const int status = from.teams().split_strided(from.in(), parent_team, {start, stride, size},
                                                {config, config_mask, new_team});
  return announce(from, status, parent_team, {new_team});
}

int nvshmem_team_split_2d(nvshmem_team_t parent_team, int xrange,
                          const nvshmem_team_config_t* xaxis_config, long xaxis_mask,
                          nvshmem_team_t* xaxis_team, const nvshmem_team_config_t* yaxis_config,
                          long yaxis_mask, nvshmem_team_t* yaxis_team) {
  const nvshmem_call from("nvshmem_team_split_2d");
  if (parent_team == NVSHMEM_TEAM_WORLD) from.settle_on_gpus();
  const int status =
      from.teams().split_2d(from.in(), parent_team, xrange, {xaxis_config, xaxis_mask, xaxis_team},
                            {yaxis_config, yaxis_mask, yaxis_team});
  return announce(from, status, parent_team, {xaxis_team, yaxis_team});
}

void nvshmem_team_destroy(nvshmem_team_t team) {
  if (team == NVSHMEM_TEAM_INVALID || is_exiting()) return;
  const nvshmem_call from("nvshmem_team_destroy");
  from.teams().destroy(from.in(), team);
  from.on_gpu([&](gpu_pe& gpu) {
    gpu.let_default_stream_finish();
    gpu.describe_team(team, nullptr);
  });
}

namespace tally_shmem::gpu {

int host_my_pe(const char* name) { return job_ever_joined(name, "nvshmem_init").pe(); }
int host_n_pes(const char* name) { return job_ever_joined(name, "nvshmem_init").size(); }

void* host_pointer(const char* name, const void* address, int pe) {
  const gpu_pe* const gpu = nvshmem_call(name).gpu();
  return gpu != nullptr ? gpu->on_peer(address, 0, pe) : nullptr;
}

int host_team_rank(const char* name, int team) {
  const nvshmem_call from(name);
  return team == no_team ? -1 : from.teams().get(from.in(), team).pes.rank();
}

int host_team_size(const char* name, int team) {
  const nvshmem_call from(name);
  return team == no_team ? -1 : from.teams().get(from.in(), team).pes.size();
}

int host_translate(const char* name, int from, int rank, int to) {
  const nvshmem_call asked(name);
  return translate(asked.teams().find(asked.in(), from, "src_team"), rank,
                   asked.teams().find(asked.in(), to, "dest_team"));
}

void host_global_exit(int status) { end_job(status); }

int device_for(int device) {
  int count = 0;
  if (device <= 0 || cudaGetDeviceCount(&count) != cudaSuccess || count == 0) return device;
  return device < pes_in_job() ? device % count : device;
}

void prepare_launch(const char* name) {
  const nvshmem_call from(name);
  from.settle_on_gpus();
  from.guarded(catch_up_on_copies);
}

void explain_grid(const char* name, uint64_t blocks, int most) {
  const std::string cause =
      most == 0 ? "not one such block fits on the GPU: use fewer threads, or less shared memory"
                : fmt::format(
                      "only {} of its {} blocks can run at once, so one could wait for "
                      "another that never starts: use no more than that",
                      most, blocks);
  explain_launch(name, cause.c_str());
}

void explain_launch(const char* name, const char* cause) {
  tell_user(fmt::format("PE {}: {} refuses the kernel: {}",
                        job_ever_joined(name, "nvshmem_init").pe(), name, cause));
}

}  // namespace tally_shmem::gpu
