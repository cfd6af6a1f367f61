// Teams as NVSHMEM and Intel SHMEM have them: small numbers, which a kernel can look up in a table.
// A team has the same number on all its PEs.
#pragma once

#include <tally-shmem/commands.h>

#include "shmem/splits.hpp"

namespace tally::detail::shmem {

class numbered_teams {
 public:
  // `purpose` sets its teams apart from those of another such table.
  explicit numbered_teams(std::uint64_t purpose);
  ~numbered_teams();
  numbered_teams(const numbered_teams&) = delete;
  numbered_teams& operator=(const numbered_teams&) = delete;

  // Null for the invalid team. Any other that is not live ends the job.
  [[nodiscard]] team_state* find(site in, int team, const char* name = "team") const;
  [[nodiscard]] team_state& get(site in, int team) const;

  struct wanted {
    const int* num_contexts;  // in the program's config, or null
    long mask;
    int* result;

    template <class Config>
    wanted(const Config* config, long config_mask, int* team)
        : num_contexts(config != nullptr ? &config->num_contexts : nullptr),
          mask(config_mask),
          result(team) {}
  };

  // As the calls of those names.
  int split_strided(site in, int parent, triplet ranks, wanted team);
  int split_2d(site in, int parent, int xrange, wanted row, wanted column);
  void destroy(site in, int team);

 private:
  template <std::size_t Count, class Split>
  int split(site in, int parent, const std::array<wanted, Count>& teams, const Split& make);

  std::mutex mutex_;
  std::array<shmem_team_t, tally_shmem::most_teams> handles_{};
};

// The reason why a team's number is of no use.
std::string bad_team_text(const char* name, int team);

}  // namespace tally::detail::shmem
