// What makes a checkpoint this problem's. A budget or a tolerance may change, and nothing else.
#pragma once

#include "integrate/engine.hpp"

namespace tally::detail {

class problem_identity {
 public:
  problem_identity() = default;
  // It is collective.
  problem_identity(const problem& p, engine& sampling);

  // Names what differs, such as "its seed"; empty if nothing does.
  [[nodiscard]] std::string difference_from(const problem_identity& saved) const;
  // False if nothing was found that would tell this integrand from another.
  [[nodiscard]] bool is_telling() const { return is_telling_; }
  void transfer(archive& file) { file(settings_, samples_); }

 private:
  std::vector<std::string> settings_;
  // Code cannot be compared, so its values at some fixed points stand for it.
  std::vector<double> samples_;
  bool is_telling_ = false;
};

// A short text that differs between PEs whose arguments do.
std::string describe_call(const integrand& f, const std::vector<axis_limits>& limits,
                          const integration_options& options);

}  // namespace tally::detail
