#include "analysis/rules/liveness.hpp"

#include "analysis/rules/coverage.hpp"

namespace tally::advisor {
namespace {

constexpr id not_yet_known = -2;
constexpr int proofs_per_read = 8;

}  // namespace

std::vector<bool> globals_read_on_entry(const traces& all) {
  std::vector<bool> is_read(all.code().variables.size());
  for (id function = 0; function < all.code().functions.count(); ++function) {
    const traced_function* traced = all.of(function);
    if (traced == nullptr) continue;
    for (const access& a : traced->effects.accesses) {
      const id variable = a.reads() && !a.is_covered ? traced->body.variable_of(a.location) : none;
      if (variable != none) is_read[static_cast<std::size_t>(variable)] = true;
    }
  }
  return is_read;
}

id liveness::covered_since(id read) {
  covered_.resize(t_.accesses.size(), not_yet_known);
  if (covered_[read] == not_yet_known) {
    int proofs = proofs_per_read;
    covered_[read] = advisor::covered_since(t_, read, proofs);
  }
  return covered_[read];
}

liveness::reads_of_root& liveness::reads_of(id root) {
  if (reads_.empty()) {
    for (id i = 0; i < t_.accesses.count(); ++i) {
      if (t_.accesses[i].reads())
        reads_[t_.root_of(t_.accesses[i].location)].positions.push_back(i);
    }
  }
  return reads_[root];
}

void liveness::find_covers(reads_of_root& reads) {
  reads.earliest_cover.assign(reads.positions.size() + 1, INT32_MAX);
  for (std::size_t i = reads.positions.size(); i-- > 0;) {
    const id since = covered_since(reads.positions[i]);
    reads.earliest_cover[i] = std::min(reads.earliest_cover[i + 1], since);
    id loop = t_.accesses[reads.positions[i]].loop;
    for (; loop != none && since < t_.loops[loop].first_access; loop = t_.loops[loop].parent) {
      reads.exposed_in.push_back(loop);
    }
  }
  std::ranges::sort(reads.exposed_in);
}

bool liveness::is_out_of_sight(id root) const {
  // What a chosen pointer leads to may be read under its own name.
  if (t_.about_root(root).has_escaped || t_.pointer_behind(root, symbol_kind::merged) != none) {
    return true;
  }
  const id variable = t_.variable_of(root);
  if (variable == none) return !t_.is_born_in(root, none);
  const auto& shared = all_.shared().variables[variable];
  const auto& named = all_.code().variables[variable];
  if (named.kept != storage::global) return shared.is_captured;
  return shared.is_pointed_to || read_on_entry_[static_cast<std::size_t>(variable)] ||
         (named.is_external && !all_.shared().is_whole_program);
}

later_use liveness::after(id loop, id root) {
  reads_of_root& reads = reads_of(root);
  const id end = t_.loops[loop].end_access;
  const auto next = std::ranges::lower_bound(reads.positions, end);
  if (next != reads.positions.end() && covered_since(*next) < end) return later_use::seen;
  if (reads.earliest_cover.empty()) find_covers(reads);
  const auto first_later = next - reads.positions.begin();
  if (reads.earliest_cover[static_cast<std::size_t>(first_later)] < end) return later_use::seen;
  for (id outer = t_.loops[loop].parent; outer != none; outer = t_.loops[outer].parent) {
    if (std::ranges::binary_search(reads.exposed_in, outer)) return later_use::seen;
  }
  // A goto may lead back to any read that no write of its own covers.
  if (t_.has_labels && reads.earliest_cover[0] == none) return later_use::seen;
  return is_out_of_sight(root) ? later_use::out_of_sight : later_use::never;
}

}  // namespace tally::advisor
