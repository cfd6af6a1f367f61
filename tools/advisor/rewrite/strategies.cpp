// Chooses how threads share a reduction.
#include <fmt/core.h>

#include "rewrite/region.hpp"
#include "rewrite/updates.hpp"

namespace tally::advisor {
namespace {

// A clause's copies are merged one at a time, which costs little up to this size.
constexpr std::int64_t small_array = 4096;
// An atomic update costs about as much as clearing and merging this many elements.
constexpr std::int64_t elements_per_atomic = 16;

// How many updates there are, if every loop around them has a constant count.
std::optional<std::int64_t> updates_of(const region& team, const reduction& r) {
  polynomial total;
  for (const use* each : r.uses) {
    if (each->writes()) total = total + team.job.print.passes(each->counter);
  }
  return team.job.names.number(total);
}

strategy choose_for_array(region& team, const reduction& r) {
  if (!hindrance_to_array(team, r).empty()) return strategy::atomic;
  const auto assumed = team.job.lengths;
  const std::optional<extent> size = find_extent(team.job, r.uses[0]->area, true);
  team.job.lengths = assumed;
  if (!size) return strategy::atomic;
  if (!size->fixed) return strategy::private_copies;
  const bool is_flat = std::ranges::none_of(r.uses, &use::is_inside);
  if (*size->fixed <= small_array && is_flat && r.kind <= value_kind::other_number) {
    return strategy::builtin;
  }
  const bool is_sparse =
      *size->fixed > elements_per_atomic * updates_of(team, r).value_or(*size->fixed);
  return is_sparse ? strategy::atomic : strategy::private_copies;
}

}  // namespace

void reduce_scalar(region& team, const reduction& r) {
  const strategy by = team.job.options.by;
  const std::string no_clause = hindrance_to_clause(team.job, r);
  const std::string no_copy = hindrance_to_copying(team.job, r);
  if (by == strategy::builtin && !no_clause.empty()) refuse_strategy(team.job, no_clause);
  if (by == strategy::private_copies && !no_copy.empty()) refuse_strategy(team.job, no_copy);
  if (by <= strategy::builtin && no_clause.empty()) {
    add_reduction_clause(team.job, r, team.clauses);
  } else if (by != strategy::atomic && no_copy.empty()) {
    copy_scalar(team, r);
  } else {
    team.atomic.push_back(&r);
  }
}

void reduce_array(region& team, const reduction& r) {
  const strategy by =
      team.job.options.by == strategy::automatic ? choose_for_array(team, r) : team.job.options.by;
  if (by == strategy::atomic) {
    team.atomic.push_back(&r);
    return;
  }
  if (const std::string why = hindrance_to_array(team, r); !why.empty())
    refuse_strategy(team.job, why);
  team.has_array_copy = true;
  if (by == strategy::builtin) {
    reduce_section(team, r);
  } else {
    copy_array(team, r);
  }
}

}  // namespace tally::advisor
