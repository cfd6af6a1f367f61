#include "frontend/linker.hpp"

#include <algorithm>
#include <filesystem>
#include <numeric>

namespace tally::advisor {
namespace {

std::string real_path(const std::string& path) {
  std::error_code error;
  const auto real = std::filesystem::canonical(path, error);
  return error ? path : real.string();
}

std::string display_name(const std::filesystem::path& path) {
  std::error_code error;
  const auto relative = path.lexically_relative(std::filesystem::current_path(error));
  return relative.empty() || *relative.begin() == ".." ? path.string() : relative.string();
}

void merge(type& known, const type& other) {
  // A struct that one file only declares has no size there.
  if (known.bytes == 0 && !known.has_pointers_inside()) {
    known = other;
  } else if (other.bytes != 0) {
    known.only_floating = known.only_floating && other.only_floating;
    for (const auto list : {&type::pointer_fields, &type::element_types}) {
      for (const id each : other.*list)
        if (std::ranges::count(known.*list, each) == 0) (known.*list).push_back(each);
    }
  }
}

}  // namespace

std::string effects_of(std::string_view function_name) {
  return "what `" + std::string(function_name) + "` reads and writes";
}

linker::linker(table<source_file> files) {
  program_.files = std::move(files);
  for (id i = 0; i < program_.files.count(); ++i)
    files_.emplace(real_path(program_.files[i].absolute_path()), i);
  program_.fields.add({.name = "size"});
  nothing_ = named_type("void", {});
}

id linker::find_file(const std::string& path) const {
  const auto found = files_.find(real_path(path));
  return found == files_.end() ? none : found->second;
}

id linker::add_header(const std::string& path, std::string_view text) {
  const auto real = real_path(path);
  return files_[real] = program_.files.add({display_name(real), real, std::string(text)});
}

id linker::text(std::string_view words) {
  const auto [entry, is_new] = texts_.try_emplace(std::string(words), program_.texts.count());
  if (is_new) program_.texts.add(entry->first);
  return entry->second;
}

id linker::named_type(const std::string& name, type description) {
  const auto [entry, is_new] = types_.try_emplace(name, program_.types.count());
  if (is_new) return program_.types.add(std::move(description));
  merge(program_.types[entry->second], description);
  return entry->second;
}

id linker::pointer_to(id pointee) {
  const auto [entry, is_new] = pointers_.try_emplace(pointee, program_.types.count());
  if (is_new) {
    type& pointer = program_.types.emplace_back();
    pointer.kind = type_kind::pointer;
    pointer.bytes = sizeof(void*);
    pointer.pointee = pointee;
  }
  return entry->second;
}

id linker::member(id record, const std::string& key, field description) {
  const auto [entry, is_new] = fields_.try_emplace({record, key}, program_.fields.count());
  if (is_new) return program_.fields.add(std::move(description));
  program_.fields[entry->second].is_restrict &= description.is_restrict;
  return entry->second;
}

id linker::external_variable(const std::string& symbol, variable description) {
  const auto [entry, is_new] = variables_.try_emplace(symbol, program_.variables.count());
  if (is_new) return program_.variables.add(std::move(description));
  variable& known = program_.variables[entry->second];
  if (program_.types[known.type].bytes == 0) known.type = description.type;
  return entry->second;
}

id linker::declared_function(const std::string& symbol, std::string name) {
  id& declared = functions_[symbol].declared;
  if (declared == none) {
    declared = program_.functions.add({});
    program_.functions[declared].name = std::move(name);
    program_.functions[declared].is_external = true;
  }
  return declared;
}

id linker::defined_function(const std::string& symbol, function description, bool is_inline) {
  auto& definitions = functions_[symbol].definitions;
  for (const id known : definitions)
    if (is_inline && program_.functions[known].where == description.where) return known;
  return definitions.emplace_back(program_.functions.add(std::move(description)));
}

void linker::assume_library(id caller, span call, id declared) {
  assumed_calls_.push_back({caller, call, declared});
}

void linker::add_template_loop(span body, const dormant_loop& loop) {
  template_loops_.try_emplace({loop.where, body}, loop.function);
}

// For each function, the one that a call to it reaches. It is none if several might be.
table<id> linker::resolve_functions() {
  table<id> targets(program_.functions.size());
  std::iota(targets.begin(), targets.end(), 0);
  for (const auto& [symbol, uses] : functions_) {
    if (uses.declared == none || uses.definitions.empty()) continue;
    const bool is_ambiguous = uses.definitions.size() > 1;
    targets[uses.declared] = is_ambiguous ? none : uses.definitions.front();
    if (!is_ambiguous && !program_.functions[uses.declared].is_address_taken) continue;
    for (const id definition : uses.definitions)
      program_.functions[definition].is_address_taken = true;
  }
  return targets;
}

void linker::make_unknown(node& call, id callee) {
  call.kind = node_kind::unknown;
  call.op = operation::plain;
  call.value = text(effects_of(program_.functions[callee].name));
}

void linker::retract(const assumed_call& assumed) {
  using enum node_kind;
  for (node& part_of_call : program_.functions[assumed.caller].nodes) {
    const node_kind kind = part_of_call.kind;
    const bool is_result =
        kind == pure || kind == binary || kind == hidden || kind == allocate || kind == write_range;
    if (is_result && part_of_call.where == assumed.where)
      make_unknown(part_of_call, assumed.declared);
  }
}

program linker::finish() && {
  const table<id> targets = resolve_functions();
  for (const assumed_call& call : assumed_calls_)
    if (targets[call.declared] != call.declared) retract(call);

  for (function& caller : program_.functions) {
    for (node& call : caller.nodes) {
      if (call.kind != node_kind::call) continue;
      const id target = targets[static_cast<id>(call.value)];
      if (target == none) continue;
      call.value = target;
      // C without prototypes lets a call leave arguments out.
      if (call.child_count < std::ssize(program_.functions[target].parameters))
        make_unknown(call, target);
    }
  }

  for (auto& [spans, name] : template_loops_) {
    if (!lowered_bodies_.contains(spans.second))
      program_.dormant_loops.push_back({spans.first, std::move(name)});
  }
  return std::move(program_);
}

}  // namespace tally::advisor
