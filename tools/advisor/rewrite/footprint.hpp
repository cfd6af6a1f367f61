// Every access that a loop makes to memory from outside it, each with its place in the source.
//
// The analysis has proved the loop parallel from summaries of its calls. A rewriter needs each
// statement and each name, so this walks the loop again, and enters its calls.
#pragma once

#include "rewrite/places.hpp"

namespace tally::advisor {

enum class use_kind : std::uint8_t { read, write, update, accumulator };

struct use {
  use_kind kind = use_kind::read;
  operation op = operation::plain;  // of an update: the reduction that it could be part of
  std::string name;                 // as the advice spells it
  id area = none;
  polynomial index;         // among the area's elements, in terms of atoms and counters
  bool is_inside = false;   // of one element
  bool is_nested = false;   // behind a pointer in an element
  bool is_certain = false;  // it is made for every value of the counters around it
  bool is_in_callee = false;
  id counter = none;  // the innermost around it
  site where;
  site place;

  [[nodiscard]] bool writes() const { return kind == use_kind::write || kind == use_kind::update; }
};

// Of a loop, or of a library's sweep. It takes each value from `low` to `high`, if those are known.
struct counter {
  id parent = none;
  id symbol = none;
  site loop;
  polynomial low;
  polynomial high;
};

struct footprint {
  std::vector<use> uses;
  table<counter> counters;                // the loop's own is the first
  std::map<id, std::set<span>> mentions;  // by area, in the loop's own text
  std::set<id> named_in_callees;          // areas
  std::set<id> tested;                    // areas whose pointer may be null
  std::set<id> of_class_type;             // areas
  std::set<id> on_heap;                   // areas that are a vector's elements
  std::vector<use> lost;                  // through pointers that could not be followed
  span gap;                               // from here on, uses may be missing or misnamed
  span allocation;

  [[nodiscard]] polynomial trips(id which) const {
    return counters[which].high - counters[which].low + 1;
  }
  // How often its body runs in all.
  [[nodiscard]] polynomial passes(id which) const {
    return which == none ? polynomial(1) : trips(which) * passes(counters[which].parent);
  }
  [[nodiscard]] bool has_counter(const polynomial& p) const {
    return std::ranges::any_of(counters, [&](const counter& c) { return p.has(c.symbol); });
  }
  // Whether it has one value throughout the loop.
  [[nodiscard]] bool is_invariant(const polynomial& p, const places& names) const;
};

footprint footprint_of(const subject& all, site loop, places& names);

}  // namespace tally::advisor
