// A PE's teams, their contexts, and the active sets of the deprecated collectives.
#pragma once

#include <shmem.h>

#include <map>

#include "shmem/handle_table.hpp"
#include "team/group.hpp"

namespace tally::detail::shmem {

struct team_state {
  group pes;
  int num_contexts = 0;
  std::uint64_t splits = 0;

  team_state(job& all, std::vector<int> members, std::uint64_t key, std::string remark)
      : pes(all, std::move(members), key, std::move(remark)) {}
};

// All contexts share one way to each PE, so a context only says how PEs are numbered.
struct context {
  shmem_team_t team;
  std::span<const int> members;
};

// Evenly spaced ranks of a team.
struct triplet {
  int start;
  int stride;
  int size;

  [[nodiscard]] bool lies_within(int ranks) const;
  [[nodiscard]] bool holds(int rank) const;
  // As PEs of the world.
  [[nodiscard]] std::vector<int> of(const group& parent) const;
};

class team_registry {
 public:
  explicit team_registry(job& pes);

  // Null for a handle that is not live.
  [[nodiscard]] team_state* find(shmem_team_t team) const { return teams_.find(team); }
  [[nodiscard]] const context* find(shmem_ctx_t ctx) const { return contexts_.find(ctx); }
  [[nodiscard]] group& world() const { return find(SHMEM_TEAM_WORLD)->pes; }

  // Each gives the invalid handle if there is no room. The members hold this PE, and `key` is the
  // same on them all.
  shmem_team_t add_team(const std::vector<int>& members, std::uint64_t key, int num_contexts);
  shmem_ctx_t add_context(shmem_team_t team);

  // A team's contexts go with it.
  void remove(shmem_team_t team);
  void remove(shmem_ctx_t ctx) { contexts_.remove(ctx); }
  void keep_only_predefined();

  // Calls with different `lane`s may be under way at once.
  group& active_set(triplet pes, std::uint64_t lane);

 private:
  job* job_;
  handle_table<shmem_team_t, team_state> teams_;
  handle_table<shmem_ctx_t, context> contexts_;
  std::mutex sets_mutex_;
  std::map<std::tuple<int, int, int, std::uint64_t>, group> sets_;
};

}  // namespace tally::detail::shmem
