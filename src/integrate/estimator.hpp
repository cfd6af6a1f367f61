// One method's state in one trial.
#pragma once

#include <cmath>
#include <memory>

#include "integrate/engine.hpp"

namespace tally::detail {

inline constexpr const char* rounding_obstacle =
    "rounding allows no smaller error; loosen the tolerance, or give atol for an integral near "
    "zero";

struct estimate {
  explicit estimate(std::size_t count) : values(count), errors(count, HUGE_VAL) {}

  index_t samples = 0;
  std::vector<double> values;
  std::vector<double> errors;
  bool warmup = false;  // the values only prepare later ones
  bool ready = false;   // a run may end with them
  double chi2_per_dof = 0;
  std::vector<std::string> doubts;  // reasons not to trust the errors
  std::vector<std::string> notes;   // warnings that are no such reason
  bool is_flat = false;             // the samples of some value were all the same
  std::string obstacle;             // why more samples would not help

  // Adds what a value's scatter says of its error.
  void judge(const problem& p, std::size_t value, const scatter& spread, const char* remedy);
  void note_flat(const problem& p, std::size_t value);
};

// What a new estimator plans for. A resumed one keeps its plan, and may get another budget.
struct plan {
  index_t budget;
  bool open_ended;  // a tolerance will end the run, so the budget is only a limit
  index_t trial;    // chooses the random streams
};

class estimator {
 public:
  estimator() = default;
  virtual ~estimator() = default;
  estimator(const estimator&) = delete;
  estimator& operator=(const estimator&) = delete;

  // Runs one iteration, or returns false if the budget or the method allows no more.
  virtual bool advance(engine& sampling, const plan& goal) = 0;
  [[nodiscard]] virtual estimate assess() const = 0;
  virtual void transfer(archive& file) = 0;
};

// A new estimator throws on its first iteration if the budget is too small for the method.
std::unique_ptr<estimator> make_adaptive(const problem& p);
std::unique_ptr<estimator> make_midpoint(const problem& p);
std::unique_ptr<estimator> make_monte_carlo(const problem& p);
std::unique_ptr<estimator> make_sobol(const problem& p);
std::unique_ptr<estimator> make_vegas(const problem& p, int iterations, int warmup);
std::unique_ptr<estimator> make_estimator(method which, const problem& p);

void require_samples(const plan& goal, index_t least, const char* method_name);

// Each pass of a trial that needs streams of its own has a step: Philox's counter takes the
// trial, and its key the pass.
inline index_t step_of(const plan& goal, index_t pass) { return (pass << 32) + goal.trial; }

// The chi-squared for each degree of freedom that chance exceeds about once in a thousand times.
double unlikely_chi2(std::size_t degrees);

}  // namespace tally::detail
