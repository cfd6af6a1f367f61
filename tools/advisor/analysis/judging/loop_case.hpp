// A loop that is being judged, and the rules that are applied to it.
#pragma once

#include "analysis/judging/explanation.hpp"
#include "analysis/rules/flags.hpp"
#include "analysis/rules/liveness.hpp"

namespace tally::advisor {

// What the loops of one function share.
struct function_rules {
  const trace& t;
  const sharing& shared;
  aliasing& pointers;
  dependence_tester dependences;
  liveness later;
  flag_values flags;
  namer names;
};

// A loop's accesses to one root under one name, and what has been found about them.
struct group {
  id root = none;
  id name = none;
  short_list<id, 8> accesses;
  id first_write = none;
  pattern use = pattern::read_only;
  operation op = operation::plain;
  bool used_after = false;
  bool assumes_rows_apart = false;
  std::vector<id> assumed_apart;  // names
  std::optional<reason> obstacle;

  [[nodiscard]] bool has_conflict() const {
    return obstacle && obstacle->kind == obstacle::dependence;
  }
};

struct loop_case {
  loop_case(function_rules& shared_rules, id which);

  [[nodiscard]] id location_of(id access) const { return t.accesses[access].location; }
  [[nodiscard]] std::span<group> groups_of(id root);
  // The groups whose subscripts can be compared with this one's, and itself.
  short_list<group*> kin_of(const group& g);
  // Whether it is to a global or a captured variable, in code outside the loop's own text.
  [[nodiscard]] bool is_named_in_callee(id access) const;

  function_rules& rules;
  const trace& t;
  id loop;
  const traced_loop& shape;
  explainer words;
  std::vector<group> groups;  // by root

 private:
  void part_namesakes();
};

// control.cpp: what stands in the way, apart from memory.
std::vector<reason> check_control(const loop_case& c);

// privates.cpp
// The first read of what a group writes that may see a value from before its iteration, or none.
id exposed_read(loop_case& c, const group& g);
// If each iteration could have its own copy, gives the group that pattern.
bool make_private(loop_case& c, group& g);
// Makes a conflict a doubt, if the variable may be scratch that could be private.
void doubt_scratch(loop_case& c, group& g);

// reductions.cpp
// If one fixed place is only accumulated into, gives the group that pattern.
bool make_scalar_reduction(loop_case& c, group& g);
// Makes a sparse reduction of a scatter such as `*e[i].total += x`, which then assumes nothing.
void make_reduction_through_links(loop_case& c, group& g);

// conflicts.cpp: tests each write of a group against each access of another. Updates that meet make
// a reduction, and anything else an obstacle. With an offset, the two are names for one array.
void find_conflicts(loop_case& c, group& g, group& other,
                    std::optional<std::int64_t> offset = std::nullopt);

// overlaps.cpp: compares a group that is written with the arrays of other names.
void check_overlaps(loop_case& c, group& g);
// Even those that are only read.
std::vector<shared_array> find_shared_arrays(loop_case& c);

// listing.cpp: a group's entries in the loop's table.
void add_variables(const loop_case& c, const group& g, std::vector<variable_advice>& variables);

}  // namespace tally::advisor
