// Runs passes on a team's executors, in slices, between which a run can be saved or stopped.
//
// A method changes its state only at the end of an iteration. So a checkpoint holds that state
// and the totals of the iteration's passes so far, and a resumed run begins the iteration again
// and gets those back without sampling.
#pragma once

#include <chrono>
#include <variant>

#include "integrate/back_ends.hpp"
#include "integrate/stop_signals.hpp"

namespace tally::detail {

// The scatter of one value's pairs. It holds roots, whose squares could overflow.
struct scatter {
  double total = 0;    // of the sum of squared differences
  double largest = 0;  // difference

  void add(const scatter& other, double weight = 1);
  // What rounding may leave of terms of this size that cancel.
  [[nodiscard]] double rounding(index_t samples) const;
  // Whether so few samples make up the variance that the next may well double it.
  [[nodiscard]] bool rests_on_a_few() const;
  void transfer(archive& file) { file(total, largest); }
};

// sqrt(a^2 + b^2), with the same bits everywhere.
double root_of_squares(double a, double b);

struct pass_result {
  pass_totals totals;
  std::vector<scatter> scatters;

  [[nodiscard]] long_sum<double> sum(std::size_t value) const {
    return totals.sum(2 * static_cast<int>(value));
  }
};

// Unwinds an iteration, after the state was saved.
struct stopped_early : std::exception {
  explicit stopped_early(bool signal) : by_signal(signal) {}
  bool by_signal;
};

// Every call is collective.
class engine {
 public:
  struct hooks {
    std::function<void()> save;
    std::function<void(index_t samples_in_iteration)> report;
  };

  engine(const team& members, std::string_view name, any on, const problem& p, hooks run);

  // Throws if a term is not finite.
  pass_result sample(task pass, range pairs);
  // The terms of a pair's first sample alone, for an odd count.
  std::vector<double> first_sample(const task& pass, index_t pair);
  // From [point][axis] to [point][value], which may not be finite.
  std::vector<double> evaluate(std::span<const double> points);

  void end_iteration();
  // Saves or stops if it is time to.
  void pause();
  // Runs `work`, and throws on all PEs if it throws on one.
  void together(const std::function<void()>& work) const;

  void transfer(archive& file);

 private:
  using clock = std::chrono::steady_clock;

  struct pass_record {
    index_t step = 0;
    range pairs;
    index_t next = 0;
    std::vector<double> scales;
    pass_totals totals;

    void transfer(archive& file);
  };

  // What the PEs tell each other after a slice. Each field merges by taking the greater.
  struct slice_news {
    double seconds = 0;
    bool signal = false;
    bool out_of_time = false;
    bool save_due = false;
  };

  pass_record& record_for(const task& pass, range pairs);
  void run_slice(const task& pass, pass_record& record);
  static bool rescale(pass_record& record);
  [[nodiscard]] slice_news news_since(clock::time_point start) const;
  slice_news merge(collective& call, slice_news mine, pass_totals* totals) const;
  void act_on(const slice_news& news);
  [[noreturn]] void throw_bad_pair(const task& pass, index_t pair);

  const team* members_;
  std::string_view name_;
  std::variant<paced_cpu, gpu> on_;
  const problem* problem_;
  hooks run_;
  std::optional<stop_signals> signals_;
  clock::time_point start_ = clock::now();
  clock::time_point last_save_ = start_;
  index_t least_slice_ = 0;
  index_t slice_ = 0;

  std::vector<double> scales_;
  std::vector<pass_record> records_;
  std::size_t passes_begun_ = 0;
};

}  // namespace tally::detail
