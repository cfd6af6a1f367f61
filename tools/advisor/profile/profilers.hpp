// The two ways to sample a run.
#pragma once

#include <optional>

#include "process/process.hpp"
#include "profile/code_map.hpp"

namespace tally::advisor {

using process::child;
using process::descriptor;
using process::scratch_folder;

// The user's shell command, wrapped so that its fate is known whatever a profiler makes of it.
class user_command {
 public:
  user_command(std::string text, const scratch_folder& scratch);

  [[nodiscard]] std::vector<std::string> words() const;
  // Once it has run: throws unless it succeeded.
  void check_outcome() const;
  [[nodiscard]] bool has_gprof_data() const;
  // Where a process that was built with -pg has left its data.
  [[nodiscard]] std::filesystem::path gprof_data_of(pid_t process) const;

 private:
  std::string text_;
  std::filesystem::path folder_;
};

struct measurement {
  explicit measurement(const advice& found) : samples_in(found.loops.size()) {}

  table<double> samples_in;  // each loop, callees included
  std::int64_t samples = 0;
  double seconds = 0;
  std::vector<std::string> warnings;
};

// Options of `perf record` that work here. If there are none, why not.
struct perf_access {
  std::vector<std::string> options;
  std::string obstacle;
  std::string remedy;
};

perf_access try_perf(const scratch_folder& scratch);

measurement run_under_perf(const user_command& command, const perf_access& perf,
                           const scratch_folder& scratch, const advice& found, code_map& code);

// Empty if the command wrote no data for gprof.
std::optional<measurement> run_for_gprof(const user_command& command, const advice& found,
                                         code_map& code);

}  // namespace tally::advisor
