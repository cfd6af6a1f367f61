// The traces of all of a program's functions.
#pragma once

#include <memory>

#include "analysis/sharing.hpp"
#include "analysis/tracing/summary.hpp"

namespace tally::advisor {

struct traced_function {
  trace body;
  summary effects;
};

class traces {
 public:
  // Traces callees before their callers.
  traces(const program& code, const sharing& shared);

  [[nodiscard]] const program& code() const { return code_; }
  [[nodiscard]] const sharing& shared() const { return shared_; }
  // Null for a function with no body.
  [[nodiscard]] const traced_function* of(id function) const { return done_[function].get(); }

  // Also null while that function is being traced, as in recursion.
  const traced_function* trace_once(id function);

 private:
  const program& code_;
  const sharing& shared_;
  table<std::unique_ptr<traced_function>> done_;
  std::vector<bool> is_started_;
};

}  // namespace tally::advisor
