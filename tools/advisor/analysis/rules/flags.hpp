// Whether a number that serves as a flag holds only 0 or 1. A logical reduction yields no other.
#pragma once

#include <unordered_map>

#include "analysis/trace.hpp"

namespace tally::advisor {

enum class flag_start : std::uint8_t { zero_or_one, unknown, other };

// `found = 1` is `found = found || 1`, and `ok = 0` is `ok = ok && 0`. Any other store is plain.
operation flag_operator(const trace& t, const access& write);

class flag_values {
 public:
  explicit flag_values(const trace& t) : t_(t) {}

  flag_start before(id loop, id location);

 private:
  void find_writes();

  const trace& t_;
  bool has_looked_ = false;
  std::unordered_map<id, id> first_unknown_;  // by root, a write that may store anything
  std::unordered_map<id, id> first_other_;    // by location, one that stores another constant
};

}  // namespace tally::advisor
