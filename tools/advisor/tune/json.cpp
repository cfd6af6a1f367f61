// The results for a program to read. docs/tune.md lists the keys.
#include "report/json_members.hpp"
#include "tune/reports.hpp"
#include "tune/wording.hpp"

namespace tally::advisor {
namespace {

namespace fs = std::filesystem;

void write_texts(json_stream& json, std::string_view key, const std::vector<std::string>& texts) {
  json.key(key).array([&] {
    for (const std::string& text : texts) json.value(text);
  });
}

void write_loop(json_stream& json, const advice& found, id which) {
  const loop_advice& loop = found.loops[which];
  const source_file& file = found.files[loop.where.file];
  json.attribute("file", file.name());
  json.attribute("line", file.position_of(loop.where.offset).line);
  json.attribute("function", loop.function);
  if (loop.time_share) json.attribute("time_share", *loop.time_share);
}

void write_build(json_stream& json, const fs::path& folder, std::string_view command, bool built) {
  json.attribute("folder", folder.string());
  if (built) json.attribute("executable", (folder / executable_name).string());
  json.attribute("build_command", command);
}

void write_races(json_stream& json, const race_check& races, const fs::path& folder) {
  json.attribute("result", key_of(races.finding));
  if (!races.why.empty()) json.attribute("detail", races.why);
  if (races.finding != race_finding::not_checked) json.attribute("seconds", races.seconds);
  json.objects("accesses", races.accesses, [&](const racing_access& access) {
    json.attribute("kind", access.kind);
    if (access.file.empty()) return;
    json.attribute("file", (folder / access.file).string());
    json.attribute("line", access.line);
    json.attribute("function", access.function);
  });
}

void write_version(json_stream& json, const version& each, const tuning& tuned,
                   const advice& found) {
  const fs::path folder = tuned.folder / each.name;
  json.attribute("name", each.name);
  json.attribute("target", name_of(each.to));
  json.attribute("strategy", name_of(each.by));
  write_texts(json, "aliases", each.aliases);
  json.attribute("verdict", key_of(each.verdict));
  if (!each.detail.empty()) json.attribute("detail", each.detail);
  if (each.fastest) {
    json.attribute("seconds", each.fastest->seconds);
    json.attribute("speedup", tuned.speedup_of(*each.fastest));
    if (!is_gpu(each.to)) json.attribute("threads", each.fastest->threads);
  }
  json.attribute("runs", each.runs);
  json.key("races").object([&] { write_races(json, each.races, folder); });
  if (each.has_folder()) write_build(json, folder, each.build_command, each.has_executable());
  json.objects("loops", each.changes.loops, [&](id loop) { write_loop(json, found, loop); });
  json.objects("refused", each.changes.refused, [&](const refused_loop& refused) {
    write_loop(json, found, refused.loop);
    json.attribute("reason", refused.why);
  });
}

}  // namespace

std::string json_report(const tuning& tuned, const advice& found) {
  return json_object(json_stream::layout::indented, [&](json_stream& json) {
    json.attribute("folder", tuned.folder.string());
    json.key("serial").object([&] {
      json.attribute("seconds", tuned.serial_seconds);
      write_build(json, tuned.folder / serial_name, tuned.serial_build_command, true);
    });
    write_profile(json, found);
    const auto write = [&](const version& each) { write_version(json, each, tuned, found); };
    json.objects("versions", tuned.versions, write);
    if (const version* best = tuned.best()) json.key("best").object([&] { write(*best); });
    write_texts(json, "left_out", tuned.left_out);
    write_texts(json, "warnings", tuned.warnings);
  });
}

}  // namespace tally::advisor
