// A whole run: its trials, its history and its checkpoint.
#include <fmt/core.h>

#include <algorithm>

#include "core/default_float_mode.hpp"
#include "integrate/checkpoint_file.hpp"
#include "integrate/identity.hpp"
#include "integrate/method_choice.hpp"
#include "integrate/verdict.hpp"

namespace tally::detail {
namespace {

using result = integral<std::vector<double>>;

void transfer_history(archive& file, std::vector<iteration>& history, std::size_t values) {
  std::uint64_t size = history.size();
  file(size);
  for (std::uint64_t k = 0; k < size; ++k) {
    iteration& entry = file.reading() ? history.emplace_back() : history[k];
    file(entry.samples, entry.values, entry.errors, entry.warmup);
    file.require(entry.values.size() == values && entry.errors.size() == values);
    entry.value = entry.values[0];
    entry.error = entry.errors[0];
  }
}

class run {
 public:
  run(const team& members, std::string_view name, any on, const problem& p)
      : members_(&members),
        name_(name),
        p_(&p),
        options_(p.options),
        sampling_(members, name, on, p,
                  {[this] { save(); }, [this](index_t samples) { report(samples); }}),
        choice_(p),
        latest_(as_iteration(estimate(p.values), 0)) {}

  result complete() {
    if (p_->volume == 0) return of_empty_box();
    const bool resumed = !options_->checkpoint.empty() && open_checkpoint();
    std::string stop;
    try {
      choice_.decide(sampling_, [this](const iteration& entry) { end_iteration(entry); });
      for (trial_ = 0; trial_ < distinct_trials(); ++trial_) run_trial();
      save();
    } catch (const stopped_early& early) {
      stop = early.by_signal ? "a signal stopped the run early" : "the run reached its time limit";
    }
    result all = conclude(stop);
    all.resumed = resumed;
    if (resumed && !identity_.is_telling()) {
      all.warnings.emplace_back(
          "the integrand was the same at every point that checks a checkpoint: if it has changed "
          "since, remove the file");
    }
    return all;
  }

 private:
  // Only random methods differ from one trial to the next.
  [[nodiscard]] std::size_t distinct_trials() const {
    const bool is_random =
        choice_.chosen() != method::adaptive && choice_.chosen() != method::midpoint;
    return is_random ? static_cast<std::size_t>(options_->trials) : 1;
  }

  void run_trial() {
    if (trial_ == trials_.size()) trials_.push_back(make_estimator(choice_.chosen(), *p_));
    estimator& trial = *trials_[trial_];
    const plan goal{std::max<index_t>(p_->budget() - choice_.samples(), 0), p_->has_tolerance(),
                    static_cast<index_t>(trial_)};
    estimate now = assess(*p_, trial);
    bool advanced = false;
    while (!may_end(*p_, choice_.chosen(), now)) {
      watch(now);
      // Methods that sample pause after every slice.
      if (advanced && choice_.chosen() == method::adaptive) sampling_.pause();
      if (!trial.advance(sampling_, goal)) break;
      advanced = true;
      now = assess(*p_, trial);
      end_iteration(as_iteration(now, choice_.samples()));
    }
    if (distinct_trials() == 1) return;
    ended_.push_back(now);
    estimate all = mean_of_trials(*p_, ended_);
    all.samples = now.samples;
    record(as_iteration(all,
                        trial_history_.empty() ? choice_.samples() : trial_history_.back().samples),
           trial_history_, advanced);
  }

  void end_iteration(const iteration& entry) {
    sampling_.end_iteration();
    latest_ = entry;
    if (distinct_trials() == 1) record(entry, history_, true);
  }

  // Every PE takes part whether or not it has a callback.
  void record(const iteration& entry, std::vector<iteration>& history, bool is_new) {
    history.push_back(entry);
    sampling_.together([&] {
      if (is_new && options_->on_iteration) options_->on_iteration(entry);
    });
  }

  // Guesses the samples that this trial will take, as if errors fell by their root.
  void watch(const estimate& now) {
    if (now.samples > 0) latest_ = as_iteration(now, choice_.samples());
    const double distance = p_->has_tolerance() ? distance_to_tolerance(*p_, now) : HUGE_VAL;
    const double needed = static_cast<double>(now.samples + 1) * std::max(distance * distance, 1.0);
    expected_samples_ = std::min(static_cast<double>(p_->budget()), needed);
    trial_samples_ = choice_.samples() + now.samples;
  }

  void report(index_t samples_in_iteration) {
    sampling_.together([&] {
      if (!options_->on_progress) return;
      const double own =
          static_cast<double>(trial_samples_ + samples_in_iteration) / expected_samples_;
      options_->on_progress((static_cast<double>(trial_) + std::min(own, 1.0)) /
                                static_cast<double>(distinct_trials()),
                            latest_);
    });
  }

  [[nodiscard]] result of_empty_box() const {
    result zero;
    zero.value = zero.error = std::vector<double>(p_->values);
    zero.converged = true;
    zero.method = choice_.is_open() ? method::sobol : choice_.chosen();
    zero.trials.assign(static_cast<std::size_t>(options_->trials), zero.value);
    return zero;
  }

  result conclude(const std::string& stop) {
    std::vector<estimate> trials;
    for (const auto& trial : trials_) {
      estimate last = assess(*p_, *trial);
      if (last.ready || (trials.empty() && last.samples > 0)) trials.push_back(std::move(last));
    }
    if (trials.empty()) {
      estimate& pilot = trials.emplace_back(p_->values);
      pilot.samples = std::max<index_t>(latest_.samples - choice_.samples(), 0);
      pilot.values = latest_.values;
      pilot.errors = latest_.errors;
    }
    const estimate mean = mean_of_trials(*p_, trials);
    result all;
    all.value = mean.values;
    all.error = mean.errors;
    all.samples = choice_.samples() + mean.samples;
    all.chi2_per_dof = mean.chi2_per_dof;
    all.history = distinct_trials() == 1 ? history_ : trial_history_;
    all.method = choice_.chosen();
    all.stopped = !stop.empty();
    std::string shortfall = stop;
    for (const estimate& trial : trials) {
      if (shortfall.empty()) shortfall = shortfall_of(*p_, trial, p_->budget());
      all.trials.push_back(trial.values);
    }
    if (!shortfall.empty()) all.warnings.push_back(shortfall);
    all.warnings.insert(all.warnings.end(), mean.doubts.begin(), mean.doubts.end());
    all.converged = all.warnings.empty();
    all.warnings.insert(all.warnings.end(), mean.notes.begin(), mean.notes.end());
    if (distinct_trials() < static_cast<std::size_t>(options_->trials)) {
      all.trials.resize(static_cast<std::size_t>(options_->trials), all.value);
      all.warnings.push_back(
          fmt::format("the {} method is not random, so its trials are all the same",
                      name_of(choice_.chosen())));
    }
    return all;
  }

  // Returns whether there was one. A new one is saved at once, so that a bad path fails early.
  bool open_checkpoint() {
    identity_ = problem_identity(*p_, sampling_);
    byte_string state;
    collective call(*members_, name_);
    call.attempt([&] {
      if (members_->rank() != 0) return;
      if (const std::optional<std::string> found = read_checkpoint(options_->checkpoint)) {
        append(state, std::as_bytes(std::span(*found)));
        state.emplace_back();  // so that it is never empty
      }
    });
    call.merge_bytes(state, append);
    if (state.empty()) {
      save();
      return false;
    }
    try {
      archive file({reinterpret_cast<const char*>(state.data()), state.size() - 1});
      problem_identity saved;
      file(saved);
      if (const std::string other = identity_.difference_from(saved); !other.empty()) {
        refuse_checkpoint(options_->checkpoint,
                          "it is another problem's, and differs in its " + other);
      }
      transfer(file);
      file.require(file.at_end());
    } catch (const damaged_archive&) {
      refuse_checkpoint(options_->checkpoint, "it is damaged, and holds a state that no run has");
    }
    if (!history_.empty()) latest_ = history_.back();
    return true;
  }

  void save() {
    if (options_->checkpoint.empty()) return;
    sampling_.together([&] {
      if (members_->rank() != 0) return;
      archive file;
      file(identity_);
      transfer(file);
      write_checkpoint(options_->checkpoint, file.written());
    });
  }

  void transfer(archive& file) {
    std::uint64_t trials = trials_.size();
    file(choice_, trials);
    file.require(trials <= (choice_.is_open() ? 0 : distinct_trials()));
    while (trials_.size() < trials) trials_.push_back(make_estimator(choice_.chosen(), *p_));
    for (const auto& trial : trials_) trial->transfer(file);
    transfer_history(file, history_, p_->values);
    sampling_.transfer(file);
  }

  const team* members_;
  std::string_view name_;
  const problem* p_;
  const integration_options* options_;
  engine sampling_;
  problem_identity identity_;

  // What a checkpoint holds.
  method_choice choice_;
  std::vector<std::unique_ptr<estimator>> trials_;
  std::vector<iteration> history_;

  std::size_t trial_ = 0;
  std::vector<estimate> ended_;
  std::vector<iteration> trial_history_;
  iteration latest_;
  index_t trial_samples_ = 0;
  double expected_samples_ = HUGE_VAL;
};

}  // namespace

result integrate_erased(const team& members, any on, const integrand& f,
                        const std::vector<axis_limits>& limits,
                        const integration_options& options) {
  const default_float_mode mode;
  const std::string name = describe_call(f, limits, options);
  std::unique_ptr<problem> p;
  collective call(members, name);
  call.attempt([&] { p = std::make_unique<problem>(f, limits, options); });
  call.agree();
  return run(members, name, on, *p).complete();
}

}  // namespace tally::detail
