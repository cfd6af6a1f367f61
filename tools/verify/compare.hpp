// Compares what two programs printed: text exactly, and numbers within a tolerance.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tally::verify {

// A serial sum of 1e10 doubles is itself off by up to 1e-10, and a parallel one by less.
inline constexpr double default_rtol = 1e-9;

// Two numbers agree if they differ by at most atol, or by rtol times the larger. Two integers agree
// only if they are equal.
struct rules {
  // 0 asks for equal digits. If not given it is default_rtol, and a number of three digits or more
  // may also be off by one in the last, as rounding for print can make it.
  std::optional<double> rtol;
  double atol = 0;
  // Lines that match any of these are left out. The syntax is that of `grep -E`, with \d.
  std::vector<std::string> ignore;
  bool guess_timings = true;
};

// Throws std::invalid_argument, with the pattern and its fault, if one of `ignore` is malformed.
void check_patterns(const rules& how);

enum class mismatch : std::uint8_t { number, integer, not_finite, text, missing_line, extra_line };

// Its texts are valid UTF-8, safe for a terminal, and cut to the part around the difference.
struct difference {
  mismatch kind = mismatch::text;
  std::size_t line = 0;  // of the serial output, from 1
  std::size_t parallel_line = 0;
  std::string serial_text;
  std::string parallel_text;
  std::string serial_number;  // if numbers differ
  std::string parallel_number;
  double absolute_error = 0;  // both infinite, unless two finite numbers differ
  double relative_error = 0;
  int threads = 0;  // of the run, once verify_against has set them
  int repeat = 0;   // from 1
};

// Lines that were left out, wholly or in part, for one reason. Those that differ only in their
// numbers count as one omission.
struct omission {
  std::string pattern;               // that they match; empty for timings
  std::vector<std::string> timings;  // of the first, as printed
  std::string text;                  // of the first
  std::size_t line = 0;
  std::size_t count = 0;
  bool only_parallel = false;  // no line of the serial output matches the pattern
};

struct comparison {
  std::size_t lines = 0;  // that were compared, and hold more than timings
  std::size_t numbers = 0;
  std::size_t nans = 0;     // that both print
  std::size_t rounded = 0;  // numbers that agree only by the rule of the last digit
  bool has_digits = false;  // in what was compared: in a number, or in a word such as 0x7f
  std::size_t differences = 0;
  std::optional<difference> first;
  std::optional<difference> worst;
  std::optional<difference> worst_tolerated;
  std::vector<omission> left_out;
  // Of the parallel output without what is left out. It changes with any digit.
  std::uint64_t digest = 0;

  [[nodiscard]] bool agrees() const { return differences == 0 && lines > 0; }
};

struct printed {
  std::string_view text;
  double longest_timing = 0;  // the most seconds that its run could have measured
};

// Takes time in proportion to the outputs' size. Throws as check_patterns does.
comparison compare(printed serial, printed parallel, const rules& how);

}  // namespace tally::verify
