#include "verification/options.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "count.hpp"
#include "formula/utf8.hpp"
#include "seconds.hpp"
#include "tolerance.hpp"

namespace tally::cli {
namespace {

constexpr std::uint64_t most_threads = 65536;
constexpr std::uint64_t most_repeats = 1'000'000;

void check_commands(const std::vector<std::string>& commands) {
  if (commands.size() != 2) {
    throw usage_error(
        "give two commands, each in quotes, as in `tally verify './serial 100' './parallel 100'`");
  }
  for (const std::string& command : commands) {
    if (command.find_first_not_of(" \t\n") == std::string::npos) {
      throw usage_error("a command is empty: give the program to run, as in ./a.out");
    }
  }
}

std::vector<int> parse_threads(std::string_view text) {
  std::vector<int> counts;
  for (std::size_t start = 0; start <= text.size();) {
    const std::string_view item = text.substr(start, text.find(',', start) - start);
    if (item.empty()) {
      throw usage_error(fmt::format(
          "--threads is '{}': give counts with commas between them, as in 1,2,4", abridged(text)));
    }
    const auto count = static_cast<int>(parse_count("--threads", item, 1, most_threads));
    if (std::ranges::count(counts, count) == 0) counts.push_back(count);
    start += item.size() + 1;
  }
  return counts;
}

}  // namespace

verify::options read_settings(const verify_options& typed) {
  check_commands(typed.commands);
  verify::options settings;
  if (typed.threads) settings.threads = parse_threads(*typed.threads);
  if (typed.repeat) {
    settings.repeats = static_cast<int>(parse_count("--repeat", *typed.repeat, 1, most_repeats));
  }
  if (typed.timeout) settings.timeout = parse_time("--timeout", *typed.timeout);
  if (typed.rtol) settings.comparing.rtol = parse_tolerance("--rtol", *typed.rtol);
  if (typed.atol) settings.comparing.atol = parse_tolerance("--atol", *typed.atol);
  settings.comparing.ignore = typed.ignore;
  settings.comparing.guess_timings = !typed.compare_timings;
  try {
    verify::check_patterns(settings.comparing);
  } catch (const std::invalid_argument& fault) {
    throw usage_error(
        fmt::format("--ignore is {}; give a pattern as for `grep -E`", harmless(fault.what())));
  }
  return settings;
}

}  // namespace tally::cli
