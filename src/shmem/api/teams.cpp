// Teams and contexts.
#include "shmem/api/define.hpp"
#include "shmem/site.hpp"
#include "shmem/splits.hpp"

using namespace tally::detail;
using namespace tally::detail::shmem;

namespace {

constexpr int failed = -1;

// Null for SHMEM_TEAM_INVALID, to which these calls give an answer of their own.
team_state* team_or_null(site in, shmem_team_t team, const char* name = "team") {
  runtime_for(in);
  return team == SHMEM_TEAM_INVALID ? nullptr : &team_for(in, team, name);
}

void reset(site in, const char* name, shmem_team_t* result) {
  require_pointer(in, {name, static_cast<void*>(result)});
  *result = SHMEM_TEAM_INVALID;
}

int create_context(site in, shmem_team_t team, long options, shmem_ctx_t* ctx) {
  constexpr long known = SHMEM_CTX_SERIALIZED | SHMEM_CTX_PRIVATE | SHMEM_CTX_NOSTORE;
  require_pointer(in, {"ctx", static_cast<void*>(ctx)});
  const bool is_possible = team_or_null(in, team) != nullptr && (options & ~known) == 0;
  *ctx = is_possible ? running->teams.add_context(team) : SHMEM_CTX_INVALID;
  return *ctx == SHMEM_CTX_INVALID ? failed : 0;
}

}  // namespace

TALLY_DEFINE(int, shmem_team_my_pe, (shmem_team_t team)) {
  TALLY_SITE(shmem_team_my_pe);
  const team_state* found = team_or_null(here, team);
  return found != nullptr ? found->pes.rank() : failed;
}

TALLY_DEFINE(int, shmem_team_n_pes, (shmem_team_t team)) {
  TALLY_SITE(shmem_team_n_pes);
  const team_state* found = team_or_null(here, team);
  return found != nullptr ? found->pes.size() : failed;
}

TALLY_DEFINE(int, shmem_team_get_config,
             (shmem_team_t team, long config_mask, shmem_team_config_t* config)) {
  TALLY_SITE(shmem_team_get_config);
  const team_state* found = team_or_null(here, team);
  if (found == nullptr || (config_mask & ~SHMEM_TEAM_NUM_CONTEXTS) != 0) return failed;
  if (config_mask == 0) return 0;
  require_pointer(here, {"config", config});
  config->num_contexts = found->num_contexts;
  return 0;
}

TALLY_DEFINE(int, shmem_team_translate_pe,
             (shmem_team_t src_team, int src_pe, shmem_team_t dest_team)) {
  TALLY_SITE(shmem_team_translate_pe);
  const team_state* from = team_or_null(here, src_team, "src_team");
  const team_state* to = team_or_null(here, dest_team, "dest_team");
  return translate(from, src_pe, to);
}

TALLY_DEFINE(int, shmem_team_split_strided,
             (shmem_team_t parent_team, int start, int stride, int size,
              const shmem_team_config_t* config, long config_mask, shmem_team_t* new_team)) {
  TALLY_SITE(shmem_team_split_strided);
  reset(here, "new_team", new_team);
  team_state* parent = team_or_null(here, parent_team, "parent_team");
  if (parent == nullptr) return failed;
  return split_strided(here, *parent, {start, stride, size}, {config, config_mask, new_team});
}

TALLY_DEFINE(int, shmem_team_split_2d,
             (shmem_team_t parent_team, int xrange, const shmem_team_config_t* xaxis_config,
              long xaxis_mask, shmem_team_t* xaxis_team, const shmem_team_config_t* yaxis_config,
              long yaxis_mask, shmem_team_t* yaxis_team)) {
  TALLY_SITE(shmem_team_split_2d);
  reset(here, "xaxis_team", xaxis_team);
  reset(here, "yaxis_team", yaxis_team);
  team_state* parent = team_or_null(here, parent_team, "parent_team");
  if (parent == nullptr) return failed;
  return split_2d(here, *parent, xrange, {xaxis_config, xaxis_mask, xaxis_team},
                  {yaxis_config, yaxis_mask, yaxis_team});
}

// Each PE's part of a team is its own, so none has to wait for the others.
TALLY_DEFINE(void, shmem_team_destroy, (shmem_team_t team)) {
  TALLY_SITE(shmem_team_destroy);
  if (is_exiting() || team_or_null(here, team) == nullptr) return;
  if (team == SHMEM_TEAM_WORLD || team == SHMEM_TEAM_SHARED) {
    refuse(here, "team is predefined, and lasts until shmem_finalize");
  }
  running->quiet(here.name());
  running->teams.remove(team);
}

TALLY_DEFINE(int, shmem_ctx_create, (long options, shmem_ctx_t* ctx)) {
  TALLY_SITE(shmem_ctx_create);
  return create_context(here, SHMEM_TEAM_WORLD, options, ctx);
}

TALLY_DEFINE(int, shmem_team_create_ctx, (shmem_team_t team, long options, shmem_ctx_t* ctx)) {
  TALLY_SITE(shmem_team_create_ctx);
  return create_context(here, team, options, ctx);
}

TALLY_DEFINE(void, shmem_ctx_destroy, (shmem_ctx_t ctx)) {
  TALLY_SITE_WITH(1, shmem_ctx_destroy, ctx);
  if (ctx == SHMEM_CTX_INVALID || is_exiting()) return;
  context_for(here);
  if (ctx == SHMEM_CTX_DEFAULT) {
    refuse(here, "ctx is SHMEM_CTX_DEFAULT, which lasts until shmem_finalize");
  }
  running->quiet(here.name());
  running->teams.remove(ctx);
}

TALLY_DEFINE(int, shmem_ctx_get_team, (shmem_ctx_t ctx, shmem_team_t* team)) {
  TALLY_SITE_WITH(1, shmem_ctx_get_team, ctx);
  reset(here, "team", team);
  if (ctx == SHMEM_CTX_INVALID) return failed;
  *team = context_for(here).team;
  return 0;
}
