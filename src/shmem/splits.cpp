#include "shmem/splits.hpp"

#include "shmem/site.hpp"

namespace tally::detail::shmem {
namespace {

constexpr int failed = -1;

struct wish {
  triplet ranks;
  wanted_team team;
};

// The teams are made on every PE of the parent, or on none.
int split(site in, team_state& parent, const call& what, std::span<const wish> wishes) {
  team_registry& teams = running->teams;
  bool made = true;
  for (const wish& each : wishes) {
    const std::uint64_t key = mix(parent.pes.key(), ++parent.splits << 8);
    const bool has_count = (each.team.mask & SHMEM_TEAM_NUM_CONTEXTS) != 0;
    if (has_count) require_pointer(in, {"config", each.team.config});
    const int num_contexts = has_count ? each.team.config->num_contexts : 0;
    made &= each.ranks.lies_within(parent.pes.size()) && num_contexts >= 0 &&
            (each.team.mask & ~SHMEM_TEAM_NUM_CONTEXTS) == 0;
    if (!made || !each.ranks.holds(parent.pes.rank())) continue;
    *each.team.result = teams.add_team(each.ranks.of(parent.pes), key, num_contexts);
    made = *each.team.result != SHMEM_TEAM_INVALID;
  }
  if (std::ranges::min(parent.pes.gather_values(what, made ? 1 : 0)) == 1) return 0;
  for (const wish& each : wishes) {
    if (*each.team.result != SHMEM_TEAM_INVALID) teams.remove(*each.team.result);
    *each.team.result = SHMEM_TEAM_INVALID;
  }
  return failed;
}

}  // namespace

int split_strided(site in, team_state& parent, triplet ranks, wanted_team team) {
  const wish wishes[] = {{ranks, team}};
  const call what{in.name(),
                  {{{"start", ranks.start}, {"stride", ranks.stride}, {"size", ranks.size}}}};
  return split(in, parent, what, wishes);
}

int split_2d(site in, team_state& parent, int xrange, wanted_team row, wanted_team column) {
  const int size = parent.pes.size();
  const int width = std::clamp(xrange, 1, size);
  const int x = parent.pes.rank() % width;
  const int first = parent.pes.rank() - x;
  const wish wishes[] = {{{first, 1, std::min(xrange, size - first)}, row},
                         {{x, width, (size - x + width - 1) / width}, column}};
  return split(in, parent, {in.name(), {{{"xrange", xrange}}}}, wishes);
}

int translate(const team_state* from, int rank, const team_state* to) {
  if (from == nullptr || to == nullptr || rank < 0 || rank >= from->pes.size()) return failed;
  const int pe = from->pes.members()[static_cast<std::size_t>(rank)];
  if (&to->pes == &running->teams.world()) return pe;
  const std::vector<int>& members = to->pes.members();
  const auto found = std::ranges::find(members, pe);
  return found == members.end() ? failed : static_cast<int>(found - members.begin());
}

}  // namespace tally::detail::shmem
