#include <gsl/gsl_monte_plain.h>
#include <gsl/gsl_monte_vegas.h>

#include <cmath>
#include <memory>
#include <vector>

#include "integrate/genz.hpp"
#include "peers.hpp"

namespace tally::bench {
namespace {

struct system_math {
  static double exp(double x) { return std::exp(x); }
  static double cos(double x) { return std::cos(x); }
};

// GSL's default error handler ends the program, so its calls need no checks.
struct gsl_problem {
  gsl_problem(std::size_t number, unsigned seed) {
    test::genz::for_each_case<system_math>([&]<class F>(F /*f*/) {
      // NOLINTNEXTLINE(readability-non-const-parameter): GSL's signature
      const auto call = [](double* x, std::size_t, void*) { return F()(x); };
      if (number-- == 0) f = {call, F::dimensions, nullptr};
    });
    lower.resize(f.dim, 0);
    upper.resize(f.dim, 1);
    gsl_rng_set(random.get(), seed);
  }

  gsl_monte_function f{};
  std::vector<double> lower;
  std::vector<double> upper;
  std::unique_ptr<gsl_rng, decltype(&gsl_rng_free)> random{gsl_rng_alloc(gsl_rng_taus2),
                                                           gsl_rng_free};
};

}  // namespace

peer_result gsl_plain(std::size_t number, double samples) {
  gsl_problem p(number, 1);
  const std::unique_ptr<gsl_monte_plain_state, decltype(&gsl_monte_plain_free)> state(
      gsl_monte_plain_alloc(p.f.dim), gsl_monte_plain_free);
  peer_result result;
  gsl_monte_plain_integrate(&p.f, p.lower.data(), p.upper.data(), p.f.dim,
                            static_cast<std::size_t>(samples), p.random.get(), state.get(),
                            &result.value, &result.error);
  return result;
}

peer_result gsl_vegas(std::size_t number, gsl_plan plan, unsigned seed) {
  gsl_problem p(number, seed);
  const std::unique_ptr<gsl_monte_vegas_state, decltype(&gsl_monte_vegas_free)> state(
      gsl_monte_vegas_alloc(p.f.dim), gsl_monte_vegas_free);
  peer_result result;
  // A second call keeps the grid, and drops the estimates.
  const auto run = [&](double share, int iterations) {
    gsl_monte_vegas_params settings;
    gsl_monte_vegas_params_get(state.get(), &settings);
    settings.iterations = static_cast<std::size_t>(iterations);
    gsl_monte_vegas_params_set(state.get(), &settings);
    gsl_monte_vegas_integrate(&p.f, p.lower.data(), p.upper.data(), p.f.dim,
                              static_cast<std::size_t>(plan.samples * share / iterations),
                              p.random.get(), state.get(), &result.value, &result.error);
  };
  run(plan.warmup_share, 10);
  run(1 - plan.warmup_share, plan.iterations);
  return result;
}

}  // namespace tally::bench
