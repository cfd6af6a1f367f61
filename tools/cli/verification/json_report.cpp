#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "verification/reports.hpp"

namespace tally::cli {
namespace {

using json = nlohmann::ordered_json;

// Each is in the order of its enumeration.
constexpr const char* verdict_names[] = {"passed", "serial_failed", "nothing_to_compare",
                                         "parallel_failed", "differs"};
constexpr const char* mismatch_names[] = {"number", "integer",      "not_finite",
                                          "text",   "missing_line", "extra_line"};
constexpr const char* ending_names[] = {"exited", "signalled", "timed_out", "flooded"};

json as_json(const verify::difference& found) {
  return {{"kind", mismatch_names[static_cast<int>(found.kind)]},
          {"line", found.line},
          {"parallel_line", found.parallel_line},
          {"threads", found.threads},
          {"repeat", found.repeat},
          {"serial", found.serial_text},
          {"parallel", found.parallel_text},
          {"serial_number", found.serial_number},
          {"parallel_number", found.parallel_number},
          {"absolute_error", found.absolute_error},
          {"relative_error", found.relative_error}};
}

json as_json(const verify::failed_run& failure) {
  return {{"threads", failure.threads},
          {"repeat", failure.repeat},
          {"ending", ending_names[static_cast<int>(failure.how)]},
          {"code", failure.code},
          {"cause", failure.cause}};
}

json as_json(const verify::thread_result& runs) {
  return {{"threads", runs.threads},
          {"runs", runs.runs},
          {"differing_runs", runs.differing_runs},
          {"distinct_outputs", runs.distinct_outputs},
          {"seconds", runs.best_seconds},
          {"speedup", runs.speedup}};
}

json as_json(const verify::omission& left) {
  json entry{{"line", left.line}, {"text", left.text}, {"count", left.count}};
  if (left.pattern.empty()) {
    entry["timings"] = left.timings;
  } else {
    entry.update({{"pattern", left.pattern}, {"only_parallel", left.only_parallel}});
  }
  return entry;
}

template <class Value>
json as_json(const std::optional<Value>& value) {
  return value ? as_json(*value) : json();
}

template <class Value>
json as_json(const std::vector<Value>& values) {
  json list = json::array();
  for (const Value& value : values) list.push_back(as_json(value));
  return list;
}

}  // namespace

void print_verification_as_json(const verify::result& checked, const verify::options& settings) {
  const json report{{"passed", checked.passed()},
                    {"verdict", verdict_names[static_cast<int>(checked.verdict)]},
                    {"summary", verify::summary(checked)},
                    {"rtol", settings.comparing.rtol.value_or(verify::default_rtol)},
                    {"atol", settings.comparing.atol},
                    {"lines", checked.lines},
                    {"numbers", checked.numbers},
                    {"nans", checked.nans},
                    {"rounded", checked.rounded},
                    {"first", as_json(checked.first)},
                    {"worst", as_json(checked.worst)},
                    {"worst_tolerated", as_json(checked.worst_tolerated)},
                    {"left_out", as_json(checked.left_out)},
                    {"varies_between_repeats", checked.varies_between_repeats},
                    {"varies_between_counts", checked.varies_between_counts},
                    {"serial_seconds", checked.serial_seconds},
                    {"parallel", as_json(checked.by_threads)},
                    {"failure", as_json(checked.failure)},
                    {"stderr", checked.error_tail}};
  fmt::print("{}\n", report.dump());
}

}  // namespace tally::cli
