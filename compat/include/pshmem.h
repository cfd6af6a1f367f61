/* OpenSHMEM's profiling interface. Every call has a second name, with a "p" in front, so a tool can
 * define the first and pass on to the second. */
#ifndef TALLY_PSHMEM_H
#define TALLY_PSHMEM_H

#include "shmem.h"

#pragma GCC visibility push(default)
#ifdef __cplusplus
extern "C" {
#endif

#define TALLY_PSHMEM_DECLARE(bytes, result, name, op, parameters, arguments) \
  result pshmem##name parameters;
#define TALLY_PSHMEM_DECLARE_BOTH(bytes, result, name, op, parameters, arguments) \
  result pshmem##name parameters;                                                 \
  result pshmem_ctx##name TALLY_SHMEM_AFTER_CTX parameters;
/* NOLINTNEXTLINE(readability-identifier-naming): the parameters have the specification's names */
TALLY_SHMEM_ALL(TALLY_PSHMEM_DECLARE, TALLY_PSHMEM_DECLARE_BOTH)

#define TALLY_PSHMEM(name) __typeof__(name) p##name
TALLY_PSHMEM(shmem_init);
TALLY_PSHMEM(shmem_init_thread);
TALLY_PSHMEM(shmem_query_thread);
TALLY_PSHMEM(shmem_finalize);
TALLY_PSHMEM(shmem_global_exit) __attribute__((__noreturn__));
TALLY_PSHMEM(shmem_my_pe);
TALLY_PSHMEM(shmem_n_pes);
TALLY_PSHMEM(shmem_pe_accessible);
TALLY_PSHMEM(shmem_addr_accessible);
TALLY_PSHMEM(shmem_ptr);
TALLY_PSHMEM(shmem_info_get_version);
TALLY_PSHMEM(shmem_info_get_name);
TALLY_PSHMEM(shmem_pcontrol);
TALLY_PSHMEM(shmem_malloc);
TALLY_PSHMEM(shmem_malloc_with_hints);
TALLY_PSHMEM(shmem_calloc);
TALLY_PSHMEM(shmem_align);
TALLY_PSHMEM(shmem_realloc);
TALLY_PSHMEM(shmem_free);
TALLY_PSHMEM(shmem_team_my_pe);
TALLY_PSHMEM(shmem_team_n_pes);
TALLY_PSHMEM(shmem_team_get_config);
TALLY_PSHMEM(shmem_team_translate_pe);
TALLY_PSHMEM(shmem_team_split_strided);
TALLY_PSHMEM(shmem_team_split_2d);
TALLY_PSHMEM(shmem_team_destroy);
TALLY_PSHMEM(shmem_team_ptr);
TALLY_PSHMEM(shmem_ctx_create);
TALLY_PSHMEM(shmem_team_create_ctx);
TALLY_PSHMEM(shmem_ctx_destroy);
TALLY_PSHMEM(shmem_ctx_get_team);
TALLY_PSHMEM(shmem_fence);
TALLY_PSHMEM(shmem_ctx_fence);
TALLY_PSHMEM(shmem_quiet);
TALLY_PSHMEM(shmem_ctx_quiet);
TALLY_PSHMEM(shmem_barrier_all);
TALLY_PSHMEM(shmem_sync_all);
TALLY_PSHMEM(shmem_team_sync);
TALLY_PSHMEM(shmem_signal_fetch);
TALLY_PSHMEM(shmem_signal_wait_until);
TALLY_PSHMEM(shmem_set_lock);
TALLY_PSHMEM(shmem_test_lock);
TALLY_PSHMEM(shmem_clear_lock);
TALLY_PSHMEM(start_pes);
TALLY_PSHMEM(_my_pe);
TALLY_PSHMEM(_num_pes);
TALLY_PSHMEM(shmalloc);
TALLY_PSHMEM(shmemalign);
TALLY_PSHMEM(shrealloc);
TALLY_PSHMEM(shfree);
TALLY_PSHMEM(shmem_set_cache_inv);
TALLY_PSHMEM(shmem_clear_cache_inv);
TALLY_PSHMEM(shmem_set_cache_line_inv);
TALLY_PSHMEM(shmem_clear_cache_line_inv);
TALLY_PSHMEM(shmem_udcflush);
TALLY_PSHMEM(shmem_udcflush_line);

#ifdef __cplusplus
}
#endif
#pragma GCC visibility pop

#endif
