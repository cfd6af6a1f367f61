#include "integrate/method_choice.hpp"

#include <algorithm>

#include "integrate/verdict.hpp"

namespace tally::detail {
namespace {

// The samples that `automatic` gives to each of Sobol and VEGAS, or zero if a budget is too small.
index_t pilot_budget_of(const problem& p) {
  constexpr index_t usual = index_t{1} << 16;
  const index_t budget = p.budget();
  const index_t wanted = p.has_tolerance() ? usual : std::clamp(budget / 64, usual, 16 * usual);
  return budget / 8 >= 2048 ? std::min(wanted, budget / 8) : 0;
}

// It stays `automatic` if pilots must decide.
method first_choice(const problem& p) {
  if (p.options->method != method::automatic) return p.options->method;
  if (!p.options->peaks.empty()) return method::vegas;
  if (p.dimensions == 1) return method::adaptive;
  return pilot_budget_of(p) > 0 ? method::automatic : method::sobol;
}

// Sobol's error falls faster than VEGAS's, so it wins unless it is well behind or has missed
// something.
method choice_after(const estimate& sobol, const estimate& vegas) {
  if (!sobol.doubts.empty() || (sobol.is_flat && !vegas.doubts.empty())) return method::vegas;
  for (std::size_t v = 0; v < sobol.errors.size(); ++v) {
    const double error = root_of_squares(sobol.errors[v], vegas.errors[v]);
    if (std::abs(sobol.values[v] - vegas.values[v]) > 5 * error) return method::vegas;
    if (sobol.errors[v] > 2 * vegas.errors[v]) return method::vegas;
  }
  return method::sobol;
}

}  // namespace

method_choice::method_choice(const problem& p)
    : p_(&p), chosen_(first_choice(p)), pilot_budget_(pilot_budget_of(p)) {}

void method_choice::add_pilot() {
  const integration_options usual;
  pilots_.push_back(pilots_.empty() ? make_sobol(*p_)
                                    : make_vegas(*p_, usual.iterations, usual.warmup));
}

void method_choice::decide(engine& sampling,
                           const std::function<void(const iteration&)>& end_iteration) {
  if (!is_open()) return;
  // The pilots have streams of their own, so the choice cannot bias the result.
  const plan goal{pilot_budget_, false, UINT32_MAX};
  index_t samples = 0;
  for (std::size_t k = 0; k < 2; ++k) {
    if (k == pilots_.size()) add_pilot();
    while (pilots_[k]->advance(sampling, goal)) {
      estimate now = assess(*p_, *pilots_[k]);
      now.warmup = true;
      end_iteration(as_iteration(now, samples));
    }
    samples += pilots_[k]->assess().samples;
  }
  chosen_ = choice_after(assess(*p_, *pilots_[0]), assess(*p_, *pilots_[1]));
  samples_ = samples;
  pilots_.clear();
}

void method_choice::transfer(archive& file) {
  auto number = static_cast<std::uint8_t>(chosen_);
  std::uint64_t pilots = pilots_.size();
  file(number, pilot_budget_, samples_, pilots);
  const method saved{number};
  // A resumed run's budget may differ, and so may whether it would have had pilots.
  const bool had_choice =
      p_->options->method == method::automatic && p_->dimensions > 1 && p_->options->peaks.empty();
  const bool is_a_choice =
      saved == method::automatic || saved == method::sobol || saved == method::vegas;
  file.require(saved == chosen_ || (had_choice && is_a_choice));
  chosen_ = saved;
  constexpr index_t most = index_t{1} << 21;
  file.require(pilots <= (is_open() ? 2 : 0) && pilot_budget_ >= 0 && pilot_budget_ <= most &&
               samples_ >= 0 && samples_ <= most);
  while (pilots_.size() < pilots) add_pilot();
  for (const auto& pilot : pilots_) pilot->transfer(file);
}

}  // namespace tally::detail
