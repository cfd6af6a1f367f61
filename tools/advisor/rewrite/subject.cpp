#include "rewrite/subject.hpp"

#include <fmt/core.h>

#include "frontend/parse.hpp"
#include "frontend/read_directives.hpp"

namespace tally::advisor {

subject::subject(inputs given, bool colour, extras wanted)
    : code(parse(std::move(given), colour, &written)),
      found(analyze(code, {wanted.mentions, wanted.functions, true})),
      shared(code),
      calls_(code.functions.size()),
      called_(code.functions.size()) {
  read_directives(found.files, written);
  for (id f = 0; f < code.functions.count(); ++f) {
    if (code.functions[f].body == none) continue;
    walk({f, code.functions[f].body}, [&](site here) {
      if (at(here).kind == node_kind::loop) loops_.emplace(at(here).where, here);
      if (at(here).kind != node_kind::call) return;
      calls_[id(at(here).value)].push_back(here);
      called_[f].push_back(here);
    });
  }
}

site subject::result_of(site where) const {
  while (at(where).kind == node_kind::sequence && at(where).child_count > 0) {
    where = child(where, at(where).child_count - 1);
  }
  return where;
}

std::string subject::line_of(const span& where) const {
  const source_file& file = found.files[where.file];
  return fmt::format("{}:{}", file.name(), file.position_of(where.offset).line);
}

std::vector<site> subject::instances_of(id loop) const {
  std::vector<site> all;
  for (auto [each, end] = loops_.equal_range(found.loops[loop].where); each != end; ++each) {
    all.push_back(each->second);
  }
  return all;
}

std::set<id> subject::called_from(id function, const span& where) const {
  std::vector<site> pending = called_[function];
  std::erase_if(pending, [&](site call) { return !contains(where, at(call).where); });
  std::set<id> reached;
  while (!pending.empty()) {
    const auto callee = id(at(pending.back()).value);
    pending.pop_back();
    if (!reached.insert(callee).second) continue;
    pending.insert(pending.end(), called_[callee].begin(), called_[callee].end());
  }
  return reached;
}

}  // namespace tally::advisor
