#include "pi.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numbers>

#include "count.hpp"
#include "pi_estimates.hpp"
#include "pi_methods.hpp"
#include "together.hpp"
#include "usage_error.hpp"

namespace tally::cli {
namespace {

// Asking for threads is asking for the CPU.
any choose_executor(const pi_options& options) {
  if (options.threads) {
    if (options.device == "gpu") {
      throw usage_error("--threads is for the CPU: leave it out, or use --device cpu");
    }
    return cpu{.threads = static_cast<int>(
                   parse_count("--threads", *options.threads, 0, cpu::max_threads))};
  }
  if (options.device == "cpu") return cpu{};
  const any best = best_device();
  const any on = options.device == "gpu" && !best.is_gpu() ? gpu{} : best;
  synchronize(on);  // starts the GPU before the clock, or says why there is none
  return on;
}

std::string describe(any on) {
  for (const gpu_info& info : on.is_gpu() ? gpus() : std::vector<gpu_info>{}) {
    if (info.device == on.as_gpu()->device) return info.name;
  }
  const int threads = thread_count(*on.as_cpu());
  return fmt::format("{} CPU thread{} with {}", threads, threads == 1 ? "" : "s", vector_unit());
}

std::optional<index_t> parse_trials(const pi_options& options, std::uint64_t samples) {
  if (!options.trials) return std::nullopt;
  // Every trial's value is kept and printed.
  constexpr std::uint64_t most_trials = 10'000'000;
  const std::uint64_t trials = parse_count("--trials", *options.trials, 1, most_trials);
  if (samples >= INT64_MAX / trials) {
    throw usage_error(
        fmt::format("{} trials of {} samples are too many: keep them under 2^63 in all",
                    with_commas(trials), with_commas(samples)));
  }
  return trials;
}

void print_trials(const std::vector<double>& values) {
  constexpr std::size_t most_shown = 20;
  for (std::size_t k = 0; k < std::min(values.size(), most_shown); ++k) {
    fmt::print("trial {:<2} {}\n", k + 1, values[k]);
  }
  if (values.size() > most_shown) {
    fmt::print("         and {} more, which --json lists\n",
               with_commas(values.size() - most_shown));
  }
}

}  // namespace

void run_pi(const pi_options& options, const team& pes) {
  const bool darts = options.method == "darts";
  std::uint64_t samples = 0;
  std::uint64_t seed = 0;
  std::optional<index_t> trials;
  any on;
  together(pes, [&] {
    samples = parse_count("--samples", options.samples, 1, darts ? INT64_MAX : most_midpoint_steps);
    seed = parse_count("--seed", options.seed.value_or("1"), 0, UINT64_MAX);
    trials = parse_trials(options, samples);
    on = choose_executor(options);
  });

  estimate pi = darts ? by_darts(pes, on, static_cast<index_t>(samples), seed, trials)
                      : by_midpoint(pes, on, static_cast<index_t>(samples), trials);
  if (pes.rank() > 0) return;
  if (options.seed && !darts) pi.warnings.emplace_back("the midpoint rule does not use --seed");

  const std::string hex = fmt::format("{:a}", pi.value);
  if (options.json) {
    nlohmann::ordered_json report = {
        {"value", pi.value},        {"hex", hex},
        {"error", pi.error},        {"samples", samples},
        {"converged", true},        {"warnings", pi.warnings},
        {"method", options.method}, {"device", on.is_gpu() ? "gpu" : "cpu"},
        {"pes", pes.size()},        {"seconds", pi.seconds}};
    if (trials) report["trials"] = pi.trials;
    fmt::print("{}\n", report.dump());
    return;
  }
  for (const std::string& warning : pi.warnings)
    fmt::print(stderr, "tally: warning: {}\n", warning);
  print_trials(pi.trials);
  fmt::print("pi       {} +/- {:.2g} (off by {:.2g})\n", pi.value, pi.error,
             std::abs(pi.value - std::numbers::pi));
  fmt::print("hex      {}\n", hex);
  fmt::print("samples  {}{} {}\n", trials ? with_commas(pi.trials.size()) + " x " : "",
             with_commas(samples), darts ? fmt::format("darts, seed {}", seed) : "midpoint steps");
  fmt::print("time     {:.3g} s on {}{}\n", pi.seconds,
             pes.size() > 1 ? fmt::format("{} PEs; PE 0 has ", pes.size()) : "", describe(on));
}

}  // namespace tally::cli
