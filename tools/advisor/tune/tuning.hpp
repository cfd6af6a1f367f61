// What `tally tune` found. Its steps fill it in, and its reports only read it.
#pragma once

#include <filesystem>

#include "rewrite/rewrite.hpp"

namespace tally::advisor {

enum class standing : std::uint8_t {
  untried,  // never in a report
  verified,
  wrong,
  race,
  failed,  // it crashed, or ended with an error
  too_slow,
  ran_on_host,
  build_failed,
  not_applicable,
  unavailable  // this machine cannot build its target
};

enum class race_finding : std::uint8_t { not_checked, unfinished, none_found, found };

struct racing_access {
  std::string kind;            // such as `read` or `atomic write`
  std::filesystem::path file;  // from the version's folder; empty if it is not known
  int line = 0;
  std::string function;
};

struct race_check {
  race_finding finding = race_finding::not_checked;
  std::string why;  // it was not checked, or did not finish
  double seconds = 0;
  std::vector<racing_access> accesses;
};

// The shortest run that printed the right output.
struct best_run {
  double seconds = 0;
  int threads = 1;
};

// The files of a version's folder.
inline constexpr std::string_view executable_name = "program";
inline constexpr std::string_view build_script_name = "build.sh";
inline constexpr std::string_view build_log_name = "build.log";
inline constexpr std::string_view diff_name = "changes.diff";
inline constexpr std::string_view race_log_name = "race.log";
inline constexpr std::string_view serial_name = "serial";

struct version {
  std::string name;  // also its folder's
  target to = target::omp;
  strategy by = strategy::automatic;
  std::vector<std::string> aliases;  // versions whose text is the same
  rewriting changes;
  std::string build_command;  // for a shell in its folder; empty if it has no folder
  standing verdict = standing::untried;
  std::string detail;  // one line: why it is not verified
  std::optional<best_run> fastest;
  int runs = 0;
  race_check races;

  [[nodiscard]] bool has_folder() const { return !build_command.empty(); }
  [[nodiscard]] bool has_executable() const {
    return has_folder() && verdict != standing::build_failed;
  }
};

struct tuning {
  std::filesystem::path folder;  // holds the versions' folders
  std::string serial_build_command;
  double serial_seconds = 0;
  std::vector<std::string> left_out;  // of the comparison: lines of the serial output
  std::vector<version> versions;
  std::vector<std::string> warnings;

  [[nodiscard]] double speedup_of(const best_run& run) const {
    return serial_seconds / run.seconds;
  }

  // The fastest that is verified, or null.
  [[nodiscard]] const version* best() const {
    const version* chosen = nullptr;
    double shortest = 0;
    for (const version& each : versions) {
      if (each.verdict != standing::verified || !each.fastest) continue;
      if (chosen != nullptr && each.fastest->seconds >= shortest) continue;
      chosen = &each;
      shortest = each.fastest->seconds;
    }
    return chosen;
  }
};

}  // namespace tally::advisor
