// What a kernel may ask about the job.
#ifndef TALLY_SHMEM_GPU_QUERIES_CUH
#define TALLY_SHMEM_GPU_QUERIES_CUH

#include "checks.cuh"

// NOLINTBEGIN(modernize-*): it is C++11
namespace tally_shmem {
namespace gpu {

TALLY_SHMEM_DEVICE int device_my_pe(const char* name) {
  require_running(name);
  return here.pe;
}

TALLY_SHMEM_DEVICE int device_n_pes(const char* name) {
  require_running(name);
  return here.pes;
}

TALLY_SHMEM_DEVICE void* device_pointer(const char* name, const void* address, int pe) {
  if (pe < 0 || pe >= device_n_pes(name) || !here.holds(address, 0)) return nullptr;
  return here.peers[pe].is_near ? on_peer(address, pe) : nullptr;
}

TALLY_SHMEM_DEVICE int device_team_rank(const char* name, int team) {
  return team == no_team ? -1 : team_for(name, team).rank;
}

TALLY_SHMEM_DEVICE int device_team_size(const char* name, int team) {
  return team == no_team ? -1 : team_for(name, team).size;
}

TALLY_SHMEM_DEVICE int device_translate(const char* name, int from, int rank, int to) {
  if (from == no_team || to == no_team) return -1;
  if (rank < 0 || rank >= team_for(name, from, "src_team").size) return -1;
  const int pe = member(from, rank);
  if (to == world_team) return pe;
  for (int k = 0; k < team_for(name, to, "dest_team").size; ++k) {
    if (member(to, k) == pe) return k;
  }
  return -1;
}

[[noreturn]] TALLY_SHMEM_DEVICE void device_global_exit(int status) {
  refuse("nvshmem_global_exit", fault::global_exit, "status", status);
}

}  // namespace gpu
}  // namespace tally_shmem
// NOLINTEND(modernize-*)

#endif
