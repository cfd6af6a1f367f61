#include "report/json_stream.hpp"
#include "report/ranking.hpp"
#include "report/report.hpp"
#include "report/terms.hpp"
#include "report/text.hpp"

namespace tally::advisor {
namespace {

void write_place(json_stream& json, const advice& found, const span& where) {
  const source_file& file = found.files[where.file];
  const position start = file.position_of(where.offset);
  json.attribute("file", valid_utf8(file.name()));
  json.attribute("line", start.line);
  json.attribute("column", start.column);
}

void write_remark(json_stream& json, const advice& found, const remark& said) {
  json.attribute("message", valid_utf8(said.text));
  if (said.where.file != none) write_place(json, found, said.where);
}

void write_obstacle(json_stream& json, const advice& found, const reason& why) {
  json.attribute("kind", llvm::StringRef(terms_of(why.kind).key));
  write_remark(json, found, why.summary);
  write_objects(json, "notes", why.notes, [&](const remark& note) {
    write_remark(json, found, note);
    if (note.where.file == none) return;
    json.attribute("text", valid_utf8(found.files[note.where.file].text(note.where)));
  });
}

void write_loop(json_stream& json, const advice& found, const loop_advice& loop) {
  const span& where = loop.where;
  const std::uint32_t last_byte = where.offset + std::max(where.length, 1U) - 1;
  write_place(json, found, where);
  json.attribute("end_line", found.files[where.file].position_of(last_byte).line);
  json.attribute("function", valid_utf8(loop.function));
  json.attribute("depth", depth_of(found, loop));
  json.attribute("parallel", llvm::StringRef(terms_of(loop.parallel).key));
  write_time(json, loop);
  write_objects(json, "variables", loop.variables,
                [&](const variable_advice& variable) { write_variable(json, variable); });
  json.attributeArray("assumptions", [&] {
    for (const std::string& assumption : loop.assumptions) json.value(valid_utf8(assumption));
  });
  json.attributeArray("reasons", [&] {
    for (const reason& why : loop.reasons) json.value(valid_utf8(why.summary.text));
  });
  write_objects(json, "obstacles", loop.reasons,
                [&](const reason& why) { write_obstacle(json, found, why); });
}

}  // namespace

std::string json_report(const advice& found) {
  return json_object(2, [&](json_stream& json) {
    write_profile(json, found);
    write_objects(json, "loops", ranked_loops(found),
                  [&](id loop) { write_loop(json, found, found.loops[loop]); });
  });
}

}  // namespace tally::advisor
