// The members of JSON objects that several reports share.
#pragma once

#include "model/advice.hpp"
#include "report/json_stream.hpp"
#include "report/ranking.hpp"
#include "report/terms.hpp"

namespace tally::advisor {

inline void write_variable(json_stream& json, const variable_advice& variable) {
  json.attribute("name", variable.name);
  json.attribute("pattern", terms_of(variable.use).key);
  if (!variable.reduction.empty()) json.attribute("operator", variable.reduction);
  if (!variable.proven) json.attribute("proven", false);
  if (variable.used_after) json.attribute("used_after", true);
}

inline void write_time(json_stream& json, const loop_advice& loop) {
  if (!loop.time_share) return;
  json.attribute("time_share", *loop.time_share);
  json.attribute("max_speedup", max_speedup(*loop.time_share));
}

inline void write_profile(json_stream& json, const advice& found) {
  if (!found.profile) return;
  const profile_summary& profile = *found.profile;
  json.key("profile").object([&] {
    json.attribute("command", profile.command);
    json.attribute("tool", profile.tool);
    json.attribute("samples", profile.samples);
    json.attribute("seconds", profile.seconds);
  });
}

}  // namespace tally::advisor
