#include "tune/races.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <charconv>
#include <map>
#include <sstream>

#include "tune/files.hpp"
#include "tune/toolchains.hpp"

namespace tally::advisor {
namespace {

namespace fs = std::filesystem;

constexpr double probe_seconds = 60;
constexpr std::string_view remedy = "`apt-get install clang-19 libclang-rt-19-dev libomp-19-dev`";

constexpr std::string_view racy_text = R"(volatile int shared;
int main(void) {
  int i;
#pragma omp parallel for
  for (i = 0; i < 3000; i++) shared = i;
  return 0;
}
)";

constexpr std::string_view race_heading = "WARNING: ThreadSanitizer: data race";
constexpr std::string_view archer_greeting = "Archer detected OpenMP application with TSan";
constexpr std::string_view frame_separator = " at ";

process::variables checking_environment(const std::string& archer) {
  return {{"OMP_NUM_THREADS", "3"},
          {"OMP_DYNAMIC", "false"},
          {"OMP_TOOL", "enabled"},
          {"OMP_TOOL_LIBRARIES", archer},
          {"ARCHER_OPTIONS", "verbose=1"},
          // Arrays that GCC's build keeps on a stack must fit in Clang's, which may lay them apart.
          {"OMP_STACKSIZE", "512M"},
          // The symbolizer must not go to the network.
          {"DEBUGINFOD_URLS", ""},
          {"TSAN_OPTIONS",
           fmt::format("ignore_noninstrumented_modules=1 halt_on_error=1 report_thread_leaks=0 "
                       "detect_deadlocks=0 color=never stack_trace_format='    #%n %f{}%s:%l'",
                       frame_separator)}};
}

// A database's flags may be for GCC alone.
std::function<bool(const flag&)> clang_filter(const recipe& program, const fs::path& scratch) {
  std::map<flag, bool> is_known;
  for (const compile_unit& unit : program.units) {
    for (const flag& option : unit.flags) {
      if (is_for_preprocessor(option) || is_known.contains(option)) continue;
      const std::string trial = "clang-19 -fsyntax-only -x c /dev/null " + shell_line(option);
      is_known[option] = run_compiler(trial, scratch).succeeded();
    }
  }
  return
      [is_known](const flag& option) { return !is_known.contains(option) || is_known.at(option); };
}

// The user's arguments may join the two streams.
std::string_view text_from(const process::outcome& ended, std::string_view start) {
  for (const std::string* stream : {&ended.errors, &ended.output}) {
    const std::size_t at = stream->find(start);
    if (at != std::string::npos) return std::string_view(*stream).substr(at);
  }
  return {};
}

// Takes a line such as `#0 hit at ./src/a.c:3`, if it is the first in the user's own code.
void add_frame(std::string_view frame, racing_access& access) {
  const std::size_t separator = frame.find(frame_separator);
  const std::size_t colon = frame.rfind(':');
  if (!access.file.empty() || separator == std::string_view::npos || colon < separator) return;
  const std::size_t start = separator + frame_separator.size();
  const fs::path file = fs::path(frame.substr(start, colon - start)).lexically_normal();
  if (file.empty() || *file.begin() != "src") return;
  access.file = file;
  std::from_chars(frame.data() + colon + 1, frame.data() + frame.size(), access.line);
  const std::string_view function = frame.substr(0, separator).substr(frame.find(' ') + 1);
  access.function = function.substr(0, function.find(".omp_outlined"));
}

// Each is a heading such as `Previous write of size 4 at ...`, its frames, and an empty line.
std::vector<racing_access> accesses_in(std::string_view report) {
  constexpr std::string_view previous = "previous ";
  std::vector<racing_access> accesses;
  std::istringstream lines{std::string(report)};
  for (std::string line; std::getline(lines, line);) {
    boost::trim(line);
    if (line.empty() && accesses.size() == 2) break;
    if (line.starts_with('#') && !accesses.empty()) {
      add_frame(line, accesses.back());
    } else if (const std::size_t end = line.find(" of size "); end != std::string::npos) {
      std::string kind = boost::to_lower_copy(line.substr(0, end));
      if (kind.starts_with(previous)) kind.erase(0, previous.size());
      accesses.push_back({kind, {}, 0, {}});
    }
  }
  return accesses;
}

race_check unchecked(std::string_view why) {
  return {race_finding::not_checked, fmt::format("races were not checked, since {}", why), 0, {}};
}

// Without Archer, every barrier would look like a race.
race_check judge(const process::outcome& ended) {
  const bool is_cut_short = ended.how == process::ending::timed_out;
  const std::string_view report = text_from(ended, race_heading);
  const bool has_archer = !text_from(ended, archer_greeting).empty();
  if (has_archer && !report.empty()) {
    return {race_finding::found, "", ended.seconds, accesses_in(report)};
  }
  if (!is_cut_short && !ended.succeeded() && report.empty()) {
    return unchecked(fmt::format("under ThreadSanitizer it {} ({})", process::ending_text(ended),
                                 first_error(ended.errors)));
  }
  if (!has_archer) {
    return unchecked(is_cut_short ? "no parallel loop had started when time ran out: give a "
                                    "smaller input with --race-args"
                                  : "Archer did not start, as when no parallel loop runs");
  }
  if (!is_cut_short) return {race_finding::none_found, "", ended.seconds, {}};
  return {race_finding::unfinished,
          "the race check was stopped before the program's end: give it a smaller input with "
          "--race-args, or more time with --timeout",
          ended.seconds,
          {}};
}

bool is_placed(const race_check& races) {
  return std::ranges::all_of(races.accesses,
                             [](const racing_access& each) { return each.line > 0; });
}

}  // namespace

race_checker::race_checker(const recipe& program, const fs::path& scratch)
    : scratch_(scratch),
      // -Wno-everything also allows the old C that GCC allows.
      tools_{{"clang-19"},
             {"clang++-19"},
             {"-fopenmp", "-fsanitize=thread", "-fno-lto", "-Wno-everything",
              "-fdebug-compilation-dir=."},
             {"-latomic"},  // for a reduction of `long double`
             {}} {
  if (const auto complaint = build_probe(racy_text, tools_, program, scratch)) {
    obstacle_ = fmt::format("a small trial does not build ({}): {}", *complaint, remedy);
    return;
  }
  environment_ = checking_environment(
      boost::trim_copy(run_compiler("clang-19 -print-file-name=libarcher.so", scratch).output));
  const process::outcome ended = run(shell_line({scratch / "probe"}), probe_seconds);
  if (judge(ended).finding != race_finding::found) {
    obstacle_ =
        fmt::format("ThreadSanitizer and Archer miss the race of a small trial, which {}: {}",
                    process::ending_text(ended), remedy);
    return;
  }
  tools_.accepts = clang_filter(program, scratch);
}

race_check race_checker::check(target to, const recipe& program, const fs::path& folder,
                               const std::string& arguments, double seconds) const {
  if (!obstacle_.empty()) return unchecked(obstacle_);
  toolchain tools = to == target::tally ? through_tally(tools_) : tools_;
  race_check races = check_with(tools, program, folder, arguments, seconds);
  if (is_placed(races)) return races;
  // An access that the optimizer has moved out of its loop has no line.
  tools.flags.emplace_back("-O0");
  const race_check plain = check_with(tools, program, folder, arguments, seconds);
  return plain.finding == race_finding::found ? plain : races;
}

// Clang 19's ThreadSanitizer turns address randomization off by itself where it has to.
process::outcome race_checker::run(const std::string& command, double seconds) const {
  return process::run({"ulimit -S -s 1048576 2>/dev/null; " + command, environment_, {}, seconds});
}

race_check race_checker::check_with(const toolchain& tools, const recipe& program,
                                    const fs::path& folder, const std::string& arguments,
                                    double seconds) const {
  const fs::path executable = scratch_ / "sanitized";
  const process::outcome built =
      run_compiler(build_command(program, tools, executable.native()), folder);
  if (!built.succeeded()) {
    return unchecked(fmt::format("Clang cannot build it ({})", first_error(built.output)));
  }
  const process::outcome ended = run(shell_line({executable}) + ' ' + arguments, seconds);
  race_check races = judge(ended);
  if (races.finding == race_finding::found) {
    write_file(folder / race_log_name, text_from(ended, race_heading));
  }
  return races;
}

}  // namespace tally::advisor
