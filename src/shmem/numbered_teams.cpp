#include "shmem/numbered_teams.hpp"

#include <fmt/core.h>

#include <bitset>

#include "shmem/site.hpp"

namespace tally::detail::shmem {
namespace {

using tally_shmem::most_teams;
using tally_shmem::no_team;
using tally_shmem::same_rank_team;

constexpr int failed = -1;

// The PEs that have this one's place on their own machines.
std::vector<int> pes_of_same_rank(const job& pes) {
  std::vector<int> members;
  std::vector<int> seen(static_cast<std::size_t>(pes.size()));
  for (int pe = 0; pe < pes.size(); ++pe) {
    const int rank = seen[static_cast<std::size_t>(pes.machine_of(pe))]++;
    if (rank == pes.slot_of(pes.pe())) members.push_back(pe);
  }
  return members;
}

}  // namespace

std::string bad_team_text(const char* name, int team) {
  if (team == no_team) {
    return fmt::format("{} is the invalid team, which a split gives to the PEs that it leaves out",
                       name);
  }
  return fmt::format("{} = {} was destroyed, or never created", name, team);
}

numbered_teams::numbered_teams(std::uint64_t purpose)
    : handles_{SHMEM_TEAM_WORLD, SHMEM_TEAM_SHARED, SHMEM_TEAM_SHARED,
               running->teams.add_team(pes_of_same_rank(running->pes), purpose, 0)} {}

numbered_teams::~numbered_teams() {
  for (shmem_team_t team : std::span(handles_).subspan(same_rank_team)) {
    if (team != SHMEM_TEAM_INVALID && running != nullptr) running->teams.remove(team);
  }
}

team_state* numbered_teams::find(site in, int team, const char* name) const {
  if (team == no_team) return nullptr;
  const auto index = static_cast<std::size_t>(team);
  if (index >= most_teams || handles_[index] == SHMEM_TEAM_INVALID) {
    refuse(in, bad_team_text(name, team));
  }
  return runtime_for(in).teams.find(handles_[index]);
}

team_state& numbered_teams::get(site in, int team) const {
  if (team == no_team) refuse(in, bad_team_text("team", team));
  return *find(in, team);
}

template <std::size_t Count, class Split>
int numbered_teams::split(site in, int parent, const std::array<wanted, Count>& teams,
                          const Split& make) {
  std::array<shmem_team_config_t, Count> configs{};
  std::array<shmem_team_t, Count> made{};
  std::array<wanted_team, Count> wishes{};
  for (std::size_t k = 0; k < Count; ++k) {
    require_pointer(in, {"the new team's pointer", teams[k].result});
    *teams[k].result = no_team;
    const bool is_read = (teams[k].mask & SHMEM_TEAM_NUM_CONTEXTS) != 0;
    if (is_read) require_pointer(in, {"config", teams[k].num_contexts});
    if (is_read) configs[k].num_contexts = *teams[k].num_contexts;
    wishes[k] = {&configs[k], teams[k].mask, &made[k]};
  }
  team_state* const from = find(in, parent, "parent_team");
  if (from == nullptr) return failed;

  const std::scoped_lock lock(mutex_);
  std::bitset<most_teams> used;
  for (std::size_t k = 0; k < most_teams; ++k) used[k] = handles_[k] != SHMEM_TEAM_INVALID;
  for (const auto& other : from->pes.gather_values({in.name()}, used)) used |= other;
  if (used.count() + Count > most_teams) {
    if (from->pes.rank() == 0) {
      tell_user(fmt::format("{} fails: its PEs hold all {} team numbers; destroy some teams",
                            in.name(), most_teams));
    }
    return failed;
  }
  if (make(*from, wishes) != 0) return failed;
  for (std::size_t k = 0, number = 0; k < Count; ++k, ++number) {
    while (used[number]) ++number;
    handles_[number] = made[k];
    if (made[k] != SHMEM_TEAM_INVALID) *teams[k].result = static_cast<int>(number);
  }
  return 0;
}

int numbered_teams::split_strided(site in, int parent, triplet ranks, wanted team) {
  return split(in, parent, std::array{team}, [&](team_state& from, const auto& wishes) {
    return shmem::split_strided(in, from, ranks, wishes[0]);
  });
}

int numbered_teams::split_2d(site in, int parent, int xrange, wanted row, wanted column) {
  return split(in, parent, std::array{row, column}, [&](team_state& from, const auto& wishes) {
    return shmem::split_2d(in, from, xrange, wishes[0], wishes[1]);
  });
}

void numbered_teams::destroy(site in, int team) {
  if (find(in, team) == nullptr) return;
  if (team <= same_rank_team) refuse(in, "team is predefined, and lasts until the end");
  running->quiet(in.name());
  running->teams.remove(std::exchange(handles_[static_cast<std::size_t>(team)], nullptr));
}

}  // namespace tally::detail::shmem
