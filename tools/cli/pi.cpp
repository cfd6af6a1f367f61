#include "pi.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numbers>

#include "count.hpp"
#include "pi_methods.hpp"
#include "progress.hpp"
#include "usage_error.hpp"

namespace tally::cli {
namespace {

struct estimate {
  double value = 0;
  double error = 0;
  double seconds = 0;
  std::vector<std::string> warnings;
};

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

// Calls `add(part)` for parts that are short enough to keep the bar moving. Returns the seconds.
template <class Add>
double in_parts(index_t total, const Add& add) {
  constexpr index_t longest = index_t{1} << 30;
  constexpr double short_seconds = 0.02;
  progress_bar progress(total);
  index_t size = index_t{1} << 24;
  for (index_t done = 0; done < total;) {
    const range part{done, done + std::min(size, total - done)};
    const double start = progress.seconds();
    add(part);
    if (progress.seconds() - start < short_seconds) size = std::min(4 * size, longest);
    done = part.last;
    progress.show(done);
  }
  return progress.seconds();
}

estimate by_darts(any on, index_t darts, std::uint64_t seed) {
  estimate result;
  index_t hits = 0;
  result.seconds = in_parts(darts, [&](range part) { hits += dart_hits(on, seed, part); });
  const auto n = static_cast<double>(darts);
  result.value = 4 * static_cast<double>(hits) / n;
  // Counting one more hit and one more miss keeps the error above zero when all darts agree.
  const double share = (static_cast<double>(hits) + 1) / (n + 2);
  result.error = 4 * std::sqrt(share * (1 - share) / n);
  if (darts < 100) result.warnings.emplace_back("under 100 darts, the error itself is rough");
  return result;
}

estimate by_midpoint(any on, index_t steps) {
  estimate result;
  accumulator<double> heights;
  result.seconds =
      in_parts(steps, [&](range part) { heights += midpoint_heights(on, steps, part); });
  const auto n = static_cast<double>(steps);
  result.value = heights.value() / n;
  // The rule's error is under h^2 / 12 for this curve, and the roundings add under four last
  // places.
  result.error = 1 / (12 * n * n) + 0x1p-49;
  return result;
}

}  // namespace

void run_pi(const pi_options& options) {
  const bool darts = options.method == "darts";
  const std::uint64_t samples =
      parse_count("--samples", options.samples, 1, darts ? INT64_MAX : most_midpoint_steps);
  const std::uint64_t seed = parse_count("--seed", options.seed.value_or("1"), 0, UINT64_MAX);
  const any on = choose_executor(options);

  estimate pi = darts ? by_darts(on, static_cast<index_t>(samples), seed)
                      : by_midpoint(on, static_cast<index_t>(samples));
  if (options.seed && !darts) pi.warnings.emplace_back("the midpoint rule does not use --seed");

  const std::string hex = fmt::format("{:a}", pi.value);
  if (options.json) {
    const nlohmann::ordered_json report = {{"value", pi.value},
                                           {"hex", hex},
                                           {"error", pi.error},
                                           {"samples", samples},
                                           {"converged", true},
                                           {"warnings", pi.warnings},
                                           {"method", options.method},
                                           {"device", on.is_gpu() ? "gpu" : "cpu"},
                                           {"pes", 1},
                                           {"seconds", pi.seconds}};
    fmt::print("{}\n", report.dump());
    return;
  }
  for (const std::string& warning : pi.warnings)
    fmt::print(stderr, "tally: warning: {}\n", warning);
  fmt::print("pi       {} +/- {:.2g} (off by {:.2g})\n", pi.value, pi.error,
             std::abs(pi.value - std::numbers::pi));
  fmt::print("hex      {}\n", hex);
  fmt::print("samples  {} {}\n", with_commas(samples),
             darts ? fmt::format("darts, seed {}", seed) : "midpoint steps");
  fmt::print("time     {:.3g} s on {}\n", pi.seconds, describe(on));
}

}  // namespace tally::cli
