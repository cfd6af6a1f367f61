// Makes teams from a team, and relates their ranks.
#pragma once

#include "shmem/entry.hpp"
#include "shmem/teams.hpp"

namespace tally::detail::shmem {

struct wanted_team {
  const shmem_team_config_t* config;
  long mask;
  shmem_team_t* result;  // it starts as SHMEM_TEAM_INVALID, and stays so on a PE that is left out
};

// These are collective. They return 0 on every PE, or -1 on every PE.
int split_strided(site in, team_state& parent, triplet ranks, wanted_team team);
int split_2d(site in, team_state& parent, int xrange, wanted_team row, wanted_team column);

// It is -1 if a team is null, or lacks that PE.
int translate(const team_state* from, int rank, const team_state* to);

}  // namespace tally::detail::shmem
