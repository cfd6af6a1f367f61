// Each of these finishes a job for one kind of target.
#pragma once

#include "rewrite/loop_job.hpp"

namespace tally::advisor {

// threads.cpp: OpenMP on the host, with tally.h's sums if the target is tally.
void write_for_threads(loop_job& job);

// lambdas.cpp: tally's C++ calls. False if the loop does not fit them, and then nothing is changed.
bool write_as_lambda(loop_job& job);

// device.cpp: OpenMP offload or OpenACC.
void write_for_device(loop_job& job);

// device_marks.cpp: the functions that the loop calls, and the globals that they name.
void mark_for_device(loop_job& job);

// hoisting.cpp: loads `x[i]` once, before an inner loop that scatters multiples of it.
void hoist_outer_elements(loop_job& job);

// lanes.cpp: whether OpenMP's directive for a GPU can say `simd`.
bool can_use_lanes(loop_job& job);

// nests.cpp: how many loops of a perfect nest can share their iterations as one.
int collapsible_depth(const loop_job& job);

// clauses.cpp: what every directive says alike.
struct sharing_clauses {
  std::vector<std::string> firstprivate;
  std::vector<std::string> plain_private;
  std::vector<std::string> lastprivate;
  std::map<std::string_view, std::vector<std::string>> reduced;  // by operator
  std::set<id> variables;                                        // that have their clause

  [[nodiscard]] std::vector<std::string> reductions() const;
};

void add_privates(loop_job& job, sharing_clauses& clauses);
// For a scalar. One that is no variable goes through one, whose name is returned.
std::string add_reduction_clause(loop_job& job, const reduction& r, sharing_clauses& clauses);
// Why that cannot be done, or nothing.
std::string hindrance_to_clause(const loop_job& job, const reduction& r);
[[noreturn]] void refuse_strategy(const loop_job& job, const std::string& why);

}  // namespace tally::advisor
