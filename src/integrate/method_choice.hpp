// Which method a run uses. For `automatic`, short pilot runs of Sobol and VEGAS may decide.
#pragma once

#include "integrate/estimator.hpp"

namespace tally::detail {

class method_choice {
 public:
  explicit method_choice(const problem& p);

  [[nodiscard]] bool is_open() const { return chosen_ == method::automatic; }
  [[nodiscard]] method chosen() const { return chosen_; }
  // What the pilots took, once they have ended.
  [[nodiscard]] index_t samples() const { return samples_; }

  // Runs what is left of the pilots, if the choice is open.
  void decide(engine& sampling, const std::function<void(const iteration&)>& end_iteration);

  void transfer(archive& file);

 private:
  void add_pilot();

  const problem* p_;
  method chosen_;
  index_t pilot_budget_;
  index_t samples_ = 0;
  std::vector<std::unique_ptr<estimator>> pilots_;
};

}  // namespace tally::detail
