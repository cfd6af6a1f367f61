// JSON is streamed, since a tree for 10,000 loops would outweigh their syntax tree.
#pragma once

#include <fmt/core.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/raw_ostream.h>

#include <string>

#include "model/advice.hpp"
#include "report/ranking.hpp"
#include "report/terms.hpp"
#include "report/text.hpp"

namespace tally::advisor {

using json_stream = llvm::json::OStream;

// The object whose members `write(json_stream&)` gives. An indent of 0 puts it on one line.
template <class Write>
std::string json_object(unsigned indent, Write write) {
  std::string text;
  llvm::raw_string_ostream out(text);
  out.SetBuffered();
  json_stream json(out, indent);
  json.object([&] { write(json); });
  out << '\n';
  out.flush();
  return text;
}

// Writes an array with an object for each item, whose members `write(item)` gives.
template <class Items, class Write>
void write_objects(json_stream& json, llvm::StringRef key, const Items& items, Write write) {
  json.attributeArray(key, [&] {
    for (const auto& item : items) json.object([&] { write(item); });
  });
}

// In the fewest digits that read back the same, where LLVM would print 17.
inline void write_number(json_stream& json, llvm::StringRef key, double number) {
  json.attributeBegin(key);
  json.rawValue(fmt::format("{}", number));
  json.attributeEnd();
}

// The members that several reports share.

inline void write_variable(json_stream& json, const variable_advice& variable) {
  json.attribute("name", valid_utf8(variable.name));
  json.attribute("pattern", llvm::StringRef(terms_of(variable.use).key));
  if (!variable.reduction.empty()) json.attribute("operator", llvm::StringRef(variable.reduction));
  if (!variable.proven) json.attribute("proven", false);
  if (variable.used_after) json.attribute("used_after", true);
}

inline void write_time(json_stream& json, const loop_advice& loop) {
  if (!loop.time_share) return;
  write_number(json, "time_share", *loop.time_share);
  write_number(json, "max_speedup", max_speedup(*loop.time_share));
}

inline void write_profile(json_stream& json, const advice& found) {
  if (!found.profile) return;
  const profile_summary& profile = *found.profile;
  json.attributeObject("profile", [&] {
    json.attribute("command", valid_utf8(profile.command));
    json.attribute("tool", profile.tool);
    json.attribute("samples", profile.samples);
    write_number(json, "seconds", profile.seconds);
  });
}

}  // namespace tally::advisor
