#include "contest.hpp"

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <vector>

namespace tally::bench {
namespace {

double median(std::vector<double> times) {
  std::ranges::sort(times);
  return times[times.size() / 2];
}

std::string duration(double seconds) {
  return seconds < 1e-3 ? fmt::format("{:.1f} us", seconds * 1e6)
                        : fmt::format("{:.2f} ms", seconds * 1e3);
}

bool any_wrong = false;

void run(benchmark::State& state, const contest& c) {
  const entrants runs = c.prepare();
  runs.tally();
  runs.peer();
  std::vector<double> ours;
  std::vector<double> theirs;
  while (state.KeepRunning()) {
    theirs.push_back(runs.peer());
    ours.push_back(runs.tally());
    state.SetIterationTime(ours.back());
  }
  const bool right = runs.check();
  any_wrong = any_wrong || !right;

  const double ratio = median(ours) / median(theirs);
  state.counters["tally_seconds"] = median(ours);
  state.counters["peer_seconds"] = median(theirs);
  state.counters["time_ratio"] = ratio;
  std::string verdict;
  if (c.most_time_ratio) {
    verdict = fmt::format("{:.4g}, {}", *c.most_time_ratio,
                          ratio <= *c.most_time_ratio ? "met" : "MISSED");
  }
  state.SetLabel(fmt::format("| {} | {} | {} | {} | {:.4g} | {:.3f} | {} |", c.work, c.peer,
                             duration(median(ours)), duration(median(theirs)),
                             c.items / median(ours) / 1e9, ratio,
                             right ? verdict : "WRONG RESULT"));
}

class table_reporter : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override {
    fmt::print("| Work | Peer | tally's time | Peer's time | tally, G/s | Time ratio | Bar |\n");
    fmt::print("|---|---|--:|--:|--:|--:|---|\n");
    return true;
  }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& r : runs) fmt::print("{}\n", r.report_label);
    static_cast<void>(std::fflush(stdout));
  }
};

}  // namespace

void enter(const contest& c) {
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): Google Benchmark owns what it makes
  benchmark::RegisterBenchmark((c.work + " / " + c.peer).c_str(), run, c)
      ->Iterations(c.rounds)
      ->UseManualTime();
}

timed_run on_wall_clock(std::function<void()> work) {
  return [work = std::move(work)] {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
}

int run_contests(int argc, char** argv, const std::string& hardware) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  fmt::print("{}\n\n", hardware);
  table_reporter reporter;
  benchmark::RunSpecifiedBenchmarks(&reporter);
  benchmark::Shutdown();
  return any_wrong ? 1 : 0;
}

}  // namespace tally::bench
