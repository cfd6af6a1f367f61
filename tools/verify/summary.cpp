// Puts a verification's result into words.
#include <fmt/core.h>

#include "verify/verify.hpp"

namespace tally::verify {
namespace {

// About what a long sum of floats loses. A larger error is not worth a word about tolerances.
constexpr double float_error = 1e-3;
// Below this, a difference may be what is left of terms near 1 that cancel.
constexpr double residual = 1e-9;

std::string agreement_text(const result& checked) {
  if (!checked.worst_tolerated) return "every parallel run prints the serial results";
  return fmt::format("every parallel run agrees with the serial one, to a relative error of {:.2g}",
                     checked.worst_tolerated->relative_error);
}

}  // namespace

std::string run_text(int threads, int repeat) {
  return fmt::format("with {} thread{}, in repeat {}", threads, threads == 1 ? "" : "s", repeat);
}

std::string difference_text(const difference& found) {
  std::string numbers = fmt::format("{} instead of {}", found.parallel_number, found.serial_number);
  switch (found.kind) {
    case mismatch::number:
      return fmt::format("{}, a relative error of {:.2g}", numbers, found.relative_error);
    case mismatch::integer:
      return numbers + ", and integers must be equal";
    case mismatch::not_finite:
      return numbers;
    case mismatch::missing_line:
      return fmt::format("the output ends before `{}`", found.serial_text);
    case mismatch::extra_line:
      return fmt::format("the output goes on with `{}`", found.parallel_text);
    case mismatch::text:
      break;
  }
  return fmt::format("`{}` instead of `{}`", found.parallel_text, found.serial_text);
}

std::string_view hint_for(const difference& worst) {
  if (worst.kind == mismatch::not_finite) return "";
  if (worst.kind == mismatch::number) {
    if (worst.relative_error < float_error) {
      return "if rounding explains this, as with floats, allow it with --rtol R";
    }
    if (worst.absolute_error < residual) {
      return "if these numbers are zero but for rounding, allow it with --atol A";
    }
  }
  return "if a line is not a result, leave it out with --ignore REGEX";
}

std::string summary(const result& checked) {
  if (const auto& failure = checked.failure) {
    if (checked.verdict == verdict::serial_failed) return "the serial command " + failure->cause;
    return fmt::format("{}, the parallel command {}", run_text(failure->threads, failure->repeat),
                       failure->cause);
  }
  if (checked.verdict == verdict::nothing_to_compare) {
    return fmt::format("nothing to compare: the serial command prints {} on standard output",
                       checked.left_out.empty() ? "no results" : "only timings or ignored lines");
  }
  if (const auto& first = checked.first) {
    return fmt::format("line {} differs {}: {}", first->line,
                       run_text(first->threads, first->repeat), difference_text(*first));
  }
  return agreement_text(checked);
}

}  // namespace tally::verify
