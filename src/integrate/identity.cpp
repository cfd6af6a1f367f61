#include "integrate/identity.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <tally/detail/integrate/sampling.hpp>
#include <tally/random.hpp>

namespace tally::detail {
namespace {

constexpr const char* setting_names[] = {
    "limits", "integrand", "method", "seed", "number of trials", "iterations or warm-up", "peaks"};

std::string bits_of(double x) { return fmt::format("{:x} ", bit_cast<std::uint64_t>(x + 0.0)); }

std::vector<std::string> settings_of(const integrand& f, const std::vector<axis_limits>& limits,
                                     const integration_options& options) {
  std::string box;
  for (const axis_limits& axis : limits) box += bits_of(axis.lower) + bits_of(axis.upper);
  std::string peaks;
  for (const std::vector<double>& peak : options.peaks) {
    for (const double x : peak) peaks += bits_of(x);
  }
  return {box,
          fmt::format("{} {}", f.values, f.identity),
          std::to_string(static_cast<int>(options.method)),
          std::to_string(options.seed),
          std::to_string(options.trials),
          fmt::format("{} {}", options.iterations, options.warmup),
          peaks};
}

// An integrand that calls the system's math library may differ in its last places elsewhere.
bool are_close(double a, double b) {
  return a == b || (std::isnan(a) && std::isnan(b)) ||
         std::abs(a - b) <= 1e-10 * std::min(std::abs(a), std::abs(b));
}

// Fixed points, each ever nearer to a peak if there are any.
std::vector<double> probes(const problem& p, range numbers) {
  std::vector<double> points;
  const auto& peaks = p.options->peaks;
  for (index_t k = numbers.first; k < numbers.last; ++k) {
    rng random(0, k);
    const double spread = peaks.empty() ? 1 : power_of_two(-static_cast<int>(k / 4 % 16));
    for (std::size_t axis = 0; axis < p.dimensions; ++axis) {
      const double centre =
          peaks.empty()
              ? 0
              : p.unit_coordinate(axis, peaks[static_cast<std::size_t>(k) % peaks.size()][axis]);
      const double u = std::min(centre * (1 - spread) + random.uniform() * spread, 1 - 0x1p-53);
      double weight = 1;
      points.push_back(on_axis(p.axes[axis], u, weight));
    }
  }
  return points;
}

}  // namespace

problem_identity::problem_identity(const problem& p, engine& sampling)
    : settings_(settings_of(*p.f, p.limits, *p.options)) {
  settings_[0] += p.volume < 0 ? "-" : "+";
  constexpr index_t usual = 64;
  samples_ = sampling.evaluate(probes(p, {0, usual}));
  is_telling_ = !p.f->identity.empty();
  const auto differs = [&](const std::vector<double>& all, std::size_t k) {
    return !are_close(all[k], samples_[k % p.values]);
  };
  for (std::size_t k = 0; k < samples_.size(); ++k)
    is_telling_ = is_telling_ || differs(samples_, k);
  if (is_telling_) return;
  // The integrand is flat nearly everywhere, so look further for where it is not.
  const std::vector<double> more = sampling.evaluate(probes(p, {usual, 256 * usual}));
  for (std::size_t k = 0; k < more.size() && samples_.size() < 2 * usual * p.values; ++k) {
    if (!differs(more, k)) continue;
    samples_.insert(samples_.end(), {static_cast<double>(k), more[k]});
    is_telling_ = true;
  }
}

std::string problem_identity::difference_from(const problem_identity& saved) const {
  for (std::size_t k = 0; k < settings_.size(); ++k) {
    if (k >= saved.settings_.size() || settings_[k] != saved.settings_[k]) return setting_names[k];
  }
  return std::ranges::equal(samples_, saved.samples_, are_close) ? "" : "integrand";
}

std::string describe_call(const integrand& f, const std::vector<axis_limits>& limits,
                          const integration_options& options) {
  const std::string all =
      fmt::format("{} {} {} {} {}", fmt::join(settings_of(f, limits, options), "|"),
                  index_t{options.samples}, options.rtol, options.atol, options.checkpoint.empty());
  return fmt::format("tally::integrate (arguments {:08x})", std::hash<std::string>()(all) >> 32);
}

}  // namespace tally::detail
