// Plain Monte Carlo: one exact sum over all the samples, which the iterations only look in on.
#include <cmath>

#include "integrate/estimator.hpp"

namespace tally::detail {
namespace {

class monte_carlo final : public estimator {
 public:
  explicit monte_carlo(const problem& p) : p_(&p), sums_(p.values), scatters_(p.values) {}

  bool advance(engine& sampling, const plan& goal) override {
    if (samples() >= goal.budget) return false;
    const index_t target = std::min(next_look(goal.open_ended), goal.budget);
    const task pass = p_->task_for(sampler::plain, step_of(goal, 0));
    const pass_result result = sampling.sample(pass, {pairs_, target / 2});
    odd_terms_ = target % 2 == 1 ? sampling.first_sample(pass, target / 2) : std::vector<double>();
    pairs_ = target / 2;
    for (std::size_t v = 0; v < p_->values; ++v) {
      sums_[v].merge(result.sum(v));
      scatters_[v].add(result.scatters[v]);
    }
    return true;
  }

  [[nodiscard]] estimate assess() const override {
    estimate now(p_->values);
    now.samples = samples();
    now.ready = pairs_ > 0;
    for (std::size_t v = 0; v < p_->values && now.samples > 0; ++v) {
      long_sum<double> sum = sums_[v];
      if (!odd_terms_.empty()) sum.add_partial(decode(odd_terms_[v]));
      now.values[v] = mean_of(sum, now.samples) * p_->volume;
      if (!now.ready) continue;
      const double count =
          std::sqrt(2 * static_cast<double>(pairs_) * static_cast<double>(now.samples));
      now.errors[v] = scatters_[v].total / count * std::abs(p_->volume);
      now.judge(*p_, v, scatters_[v], "take more samples, or use vegas");
    }
    return now;
  }

  void transfer(archive& file) override {
    file(pairs_, sums_, scatters_, odd_terms_);
    file.require(pairs_ >= 0 && pairs_ <= most_samples / 2 && sums_.size() == p_->values &&
                 scatters_.size() == p_->values &&
                 (odd_terms_.empty() || odd_terms_.size() == p_->values));
  }

 private:
  [[nodiscard]] index_t samples() const { return 2 * pairs_ + (odd_terms_.empty() ? 0 : 1); }

  // Four times in each doubling where a tolerance or a watcher waits. A look costs a GPU as much
  // as 1e7 samples, so a short run with only a budget has fewer.
  [[nodiscard]] index_t next_look(bool open_ended) const {
    constexpr index_t first = 1024;
    constexpr index_t long_run = index_t{1} << 30;
    if (samples() < first) return first;
    const auto power = static_cast<index_t>(std::bit_floor(static_cast<std::uint64_t>(samples())));
    const index_t quarter = std::max(power, first) / 4;
    if (open_ended || power >= long_run) return (samples() / quarter + 1) * quarter;
    return power * (power >= first * 16 ? 4 : 2);
  }

  const problem* p_;
  index_t pairs_ = 0;
  std::vector<long_sum<double>> sums_;
  std::vector<scatter> scatters_;
  std::vector<double> odd_terms_;  // of a last sample, apart, since its pair may yet be taken
};

}  // namespace

std::unique_ptr<estimator> make_monte_carlo(const problem& p) {
  return std::make_unique<monte_carlo>(p);
}

}  // namespace tally::detail
