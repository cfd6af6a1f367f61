// The parallel region around a loop on the host, as it is put together.
#pragma once

#include "rewrite/extents.hpp"
#include "rewrite/writers.hpp"

namespace tally::advisor {

struct region {
  explicit region(loop_job& owner) : job(owner) {}

  loop_job& job;
  sharing_clauses clauses;
  std::vector<std::string> shared;
  std::vector<const reduction*> atomic;
  std::vector<std::string> copies;  // the pointers to those on the heap
  lines start;                      // each thread runs these before the loop, and `end` after it
  lines end;
  bool has_array_copy = false;
  bool keeps_order = false;  // each thread's iterations must come before the next one's

  // Names in the new code, which are empty until it needs them.
  std::string threads;
  std::string thread;
  std::string copy_count;
  std::string copy;
  std::string element;
};

// strategies.cpp
void reduce_scalar(region& team, const reduction& r);
void reduce_array(region& team, const reduction& r);

// exact_sums.cpp
void reduce_exactly(region& team, const reduction& r);

// copies.cpp
void add_scratch(region& team, const scratch& s);
void copy_scalar(region& team, const reduction& r);
void copy_array(region& team, const reduction& r);
// By a clause.
void reduce_section(region& team, const reduction& r);
// Why the loop could not work on a copy of the array, or nothing.
std::string hindrance_to_array(const region& team, const reduction& r);
// Declares how many numbers an array has, even if it has rows, and returns the variable.
std::string declare_count(region& team, const reduction& r, const extent& size);
std::string first_number(const region& team, const reduction& r);

}  // namespace tally::advisor
