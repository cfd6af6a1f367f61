// Intel SHMEM's calls that only the host makes.
#include <ishmem.h>

#include "shmem/allocation.hpp"
#include "shmem/intel/session.hpp"

using namespace tally::detail::shmem;

namespace {

ishmem_call called(const char* name) { return ishmem_call({name, 1}); }

}  // namespace

void ishmem_query_thread(int* provided) {
  require_pointer(called("ishmem_query_thread").in(), {"provided", provided});
  *provided = running->thread_level;
}

void ishmem_query_initialized(int* initialized) { *initialized = is_ishmem_running() ? 1 : 0; }

void ishmem_finalize() { finalize_ishmem("ishmem_finalize"); }

void* ishmem_malloc(size_t size) { return allocate(called("ishmem_malloc").in(), size); }

void* ishmem_calloc(size_t count, size_t size) {
  return allocate_zeroed(called("ishmem_calloc").in(), count, size);
}

void* ishmem_align(size_t alignment, size_t size) {
  return allocate_aligned(called("ishmem_align").in(), alignment, size);
}

void ishmem_free(void* ptr) {
  if (ptr != nullptr && !is_exiting()) deallocate(called("ishmem_free").in(), ptr);
}

int ishmem_team_get_config(ishmem_team_t team, long config_mask, ishmem_team_config_t* config) {
  const ishmem_call from = called("ishmem_team_get_config");
  const team_state* const found = from.teams().find(from.in(), team);
  if (found == nullptr || (config_mask & ~ISHMEM_TEAM_NUM_CONTEXTS) != 0) return -1;
  if (config_mask == 0) return 0;
  require_pointer(from.in(), {"config", config});
  config->num_contexts = found->num_contexts;
  return 0;
}

int ishmem_team_split_strided(ishmem_team_t parent_team, int start, int stride, int size,
                              const ishmem_team_config_t* config, long config_mask,
                              ishmem_team_t* new_team) {
  const ishmem_call from = called("ishmem_team_split_strided");
  return from.teams().split_strided(from.in(), parent_team, {start, stride, size},
                                    {config, config_mask, new_team});
}

int ishmem_team_split_2d(ishmem_team_t parent_team, int xrange,
                         const ishmem_team_config_t* xaxis_config, long xaxis_mask,
                         ishmem_team_t* xaxis_team, const ishmem_team_config_t* yaxis_config,
                         long yaxis_mask, ishmem_team_t* yaxis_team) {
  const ishmem_call from = called("ishmem_team_split_2d");
  return from.teams().split_2d(from.in(), parent_team, xrange,
                               {xaxis_config, xaxis_mask, xaxis_team},
                               {yaxis_config, yaxis_mask, yaxis_team});
}

void ishmem_team_destroy(ishmem_team_t team) {
  if (is_exiting()) return;
  const ishmem_call from = called("ishmem_team_destroy");
  from.teams().destroy(from.in(), team);
}
