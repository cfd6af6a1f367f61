// Reductions whose bits do not depend on the threads, through tally.h.
#include <fmt/core.h>

#include "rewrite/region.hpp"
#include "rewrite/updates.hpp"

namespace tally::advisor {
namespace {

const char* type_suffix(const reduction& r) {
  return r.kind == value_kind::binary32 ? "_float" : "";
}

void sum_scalar(region& team, const reduction& r) {
  const std::string place = place_of(team.job, r);
  const std::string total = team.shared.emplace_back(team.job.fresh(r.name, "_total"));
  const std::string own = team.job.fresh(r.name, "_own");
  for (const auto& [name, code] :
       {std::pair(total, &team.job.before), std::pair(own, &team.start)}) {
    append(*code, {fmt::format("tally_accumulator {};", name),
                   fmt::format("tally_accumulator_init(&{});", name)});
  }
  team.job.before.push_back(fmt::format("tally_accumulator_add(&{}, {});", total, place));
  call_for_terms(team.job, r, "tally_accumulator_add", "&" + own, "");
  append(team.end, {"#pragma omp critical(tally_merge)",
                    fmt::format("tally_accumulator_merge(&{}, &{});", total, own)});
  team.job.after.push_back(
      fmt::format("{} = tally_accumulator_value{}(&{});", place, type_suffix(r), total));
}

void sum_array(region& team, const reduction& r) {
  const std::string count = declare_count(team, r, require_extent(team.job, r.uses[0]->area, true));
  const std::string bins = team.clauses.firstprivate.emplace_back(team.job.fresh(r.name, "_bins"));
  const std::string own = team.job.fresh(r.name, "_own");
  const std::string first = first_number(team, r);
  team.job.before.push_back(fmt::format("tally_bins *{} = tally_bins_create({});", bins, count));
  team.start.push_back(fmt::format("tally_bins_writer *{} = tally_bins_open({});", own, bins));
  call_for_terms(team.job, r, "tally_bins_add", own, first);
  append(team.job.after, {fmt::format("tally_bins_add_to{}({}, {});", type_suffix(r), bins, first),
                          fmt::format("tally_bins_destroy({});", bins)});
}

}  // namespace

// Integers give one result in any order. So do extremes, once ties of 0 and -0 go by position.
void reduce_exactly(region& team, const reduction& r) {
  const bool is_sum = r.op == operation::add || r.op == operation::multiply;
  if (r.kind == value_kind::integer || is_logical(r.op)) {
    r.is_scalar ? reduce_scalar(team, r) : reduce_array(team, r);
    return;
  }
  if (r.op == operation::multiply || (r.kind > value_kind::binary64 && !r.uses.empty())) {
    refuse_strategy(team.job, fmt::format("`{}` is not a sum of `float` or `double`", r.name));
  }
  const std::string why =
      is_sum || r.is_scalar ? hindrance_to_copying(team.job, r) : hindrance_to_array(team, r);
  if (!why.empty()) refuse_strategy(team.job, why);
  if (!is_sum) {
    team.keeps_order = true;
    r.is_scalar ? copy_scalar(team, r) : copy_array(team, r);
    return;
  }
  team.job.include("tally.h");
  r.is_scalar ? sum_scalar(team, r) : sum_array(team, r);
}

}  // namespace tally::advisor
