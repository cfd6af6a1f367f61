// Checks a parallel program against a serial one, by what they print.
//
//   const process::outcome serial = run_serial("./serial", settings);
//   const result checked = verify_against(serial, "./parallel", settings);
//   if (!checked.passed()) complain(summary(checked));
//
// To run any command once, see process/run.hpp. To compare two outputs, see verify/compare.hpp.
#pragma once

#include <functional>

#include "process/run.hpp"
#include "verify/compare.hpp"

namespace tally::verify {

// 1, 2, 3, and the larger of 4 and the cores that this process may use. Three seldom divides a
// loop evenly, so it finds iterations that are lost at the end.
std::vector<int> default_threads();

// Seconds. It allows for a version that is far slower than the serial one, as with atomics.
double default_timeout(double serial_seconds);

struct options {
  std::vector<int> threads = default_threads();  // for OMP_NUM_THREADS; not empty
  int repeats = 3;                               // at each count; at least 1
  rules comparing;
  // Seconds for each run. If not given: none for the serial one, and default_timeout for the rest.
  std::optional<double> timeout;
  process::variables environment;
  std::filesystem::path directory;
  // A run that does not succeed always ends the verification. With this, so does one that differs.
  bool stop_at_difference = false;
  std::function<void(int threads, int repeat)> before_run;
};

enum class verdict : std::uint8_t {
  passed,
  serial_failed,
  nothing_to_compare,
  parallel_failed,  // it crashed, timed out, or exited with a status other than 0
  differs
};

// The runs at one thread count that succeeded.
struct thread_result {
  int threads = 0;
  int runs = 0;
  int differing_runs = 0;    // from the serial one, beyond the tolerance
  int distinct_outputs = 0;  // digit for digit, without what is left out
  double best_seconds = 0;
  double speedup = 0;
};

struct failed_run {
  int threads = 0;  // 0 for the serial run
  int repeat = 0;
  process::ending how = process::ending::exited;
  int code = 0;
  std::string cause;  // as process::ending_text gives it
};

struct result {
  verify::verdict verdict = verdict::passed;
  double serial_seconds = 0;
  std::vector<thread_result> by_threads;
  std::optional<failed_run> failure;
  // The last lines of standard error, safe for a terminal: of the run that failed, or else of the
  // first that differed, or of the serial one if it gave nothing to compare.
  std::vector<std::string> error_tail;

  std::size_t lines = 0;  // these four as in a comparison: the most in any run
  std::size_t numbers = 0;
  std::size_t nans = 0;
  std::size_t rounded = 0;
  bool has_digits = false;  // as in a comparison
  std::optional<difference> first;
  std::optional<difference> worst;
  std::optional<difference> worst_tolerated;
  std::vector<omission> left_out;

  // Whether the parallel runs differ among themselves in any digit. Neither is a failure.
  bool varies_between_repeats = false;
  bool varies_between_counts = false;  // two counts have no output in common

  [[nodiscard]] bool passed() const { return verdict == verdict::passed; }
  // Null if no parallel run succeeded.
  [[nodiscard]] const thread_result* fastest() const;
};

// Runs it once, with OMP_NUM_THREADS=1.
process::outcome run_serial(const std::string& command, const options& how);

// Runs the parallel command, unless the serial run failed or gave nothing to compare.
// Throws as process::run and check_patterns do.
result verify_against(const process::outcome& serial, const std::string& parallel_command,
                      const options& how);

// One line: why it failed, or how closely it agrees.
std::string summary(const result& checked);

// The option that may allow the worst difference. Empty if none should.
std::string_view hint_for(const difference& worst);

// As in "with 2 threads, in repeat 1".
std::string run_text(int threads, int repeat);

// As in "3.15 instead of 3.14, a relative error of 0.0032".
std::string difference_text(const difference& found);

}  // namespace tally::verify
