#include "analysis/judging/naming.hpp"

#include <map>

namespace tally::advisor {
namespace {

void add_member(std::string& name, std::string_view member, bool is_subscripted, bool is_pointer,
                bool has_namesake) {
  if (name == "this") {
    name = has_namesake ? "this->" : "";
  } else if (is_subscripted) {
    name += "[].";
  } else {
    name += is_pointer ? "->" : ".";
  }
  name += member;
}

// The second of two like names is `name#2`.
std::string numbered(const std::string& name, int count) {
  return count == 1 ? name : name + "#" + std::to_string(count);
}

}  // namespace

namer::namer(const trace& t) : t_(t) {
  const program& code = *t.code;
  std::vector<id> variables = code.functions[t.function].parameters;
  std::map<std::string_view, short_list<id>> foreign;
  for (id at = 0; at < t.locations.count(); ++at) {
    if (t.locations[at].kind != step_kind::variable) continue;
    const id which = t.locations[at].which;
    const variable& v = code.variables[which];
    variables.push_back(which);
    if (v.function != t.function && !v.name.empty() && v.name != "this")
      foreign[v.name].push_back(which);
  }
  std::map<std::string, int> uses;
  for (const id one : variables) {
    variable_names_.insert(code.variables[one].name);
    const auto namesakes = foreign.find(code.variables[one].name);
    if (namesakes == foreign.end()) continue;
    for (const id other : namesakes->second) {
      if (other == one || full_names_.contains(other)) continue;
      const variable& v = code.variables[other];
      std::string name = v.function == none ? code.texts[v.scope] : code.functions[v.function].name;
      name += "::" + v.name;
      full_names_[other] = numbered(name, ++uses[name]);
    }
  }
}

const std::string& namer::spell_variable(id variable) const {
  const auto full = full_names_.find(variable);
  return full == full_names_.end() ? t_.code->variables[variable].name : full->second;
}

id namer::intern(std::string text) {
  const auto [found, is_new] = ids_.try_emplace(text, texts_.count());
  if (is_new) texts_.add(std::move(text));
  return found->second;
}

void namer::forget() {
  texts_.clear();
  ids_.clear();
  of_variables_.clear();
}

// The newest that held the pointer before the loop, apart from its counter. Failing that, if the
// root has no name of its own, the oldest variable.
id namer::named_handle(id handle, id loop, id location) const {
  id oldest = none;
  const traced_loop& l = t_.loops[loop];
  for (; handle != none; handle = t_.handles[handle].previous) {
    const auto& h = t_.handles[handle];
    const id variable = t_.variable_of(h.holder);
    if (variable != none && t_.code->variables[variable].name.empty()) continue;
    if (h.since < l.first_access && h.holder != l.counter) return handle;
    if (t_.depth_of(h.holder) == 0) oldest = handle;
  }
  const bool has_name = t_.variable_of(location) != none || t_.is_copy_of_argument(location) ||
                        t_.pointer_behind(location, symbol_kind::load) != none;
  return has_name ? none : oldest;
}

std::string namer::spell(id location, id handle, id loop, bool& is_subscripted) const {
  const program& code = *t_.code;
  const location_path path = t_.path_of(location);
  const auto& root = t_.locations[path[0]];
  const id through = named_handle(handle, loop, location);
  std::string name;
  id depth = 0;
  bool is_pointer = root.kind == step_kind::pointee;
  is_subscripted = false;
  if (through != none) {
    const auto& h = t_.handles[through];
    name = spell(h.holder, h.reached_by, loop, is_subscripted);
    is_pointer =
        t_.depth_of(h.holder) > 0 || !code.variables[t_.variable_of(h.holder)].is_reference;
    const auto reached = static_cast<std::size_t>(h.depth);
    const bool is_at_member =
        reached < path.size() && t_.locations[path[reached]].kind == step_kind::field;
    depth = h.depth - (is_pointer && !is_at_member ? 1 : 0);
  } else if (root.kind == step_kind::variable) {
    name = spell_variable(root.which);
  } else if (const id load = t_.pointer_behind(location, symbol_kind::load); load != none) {
    name = spell(t_.symbols[load].left, t_.notes[load].handle, loop, is_subscripted);
  } else if (const id input = t_.pointer_behind(location, symbol_kind::input); input != none) {
    const auto number = static_cast<std::size_t>(t_.symbols[input].detail);
    name = code.variables[code.functions[t_.function].parameters[number]].name;
    is_pointer = !t_.is_copy_of_argument(location);
    depth = is_pointer ? 0 : 1;
  }
  // What is born in the loop is private as a whole.
  if (t_.is_born_in(location, loop)) return name;

  for (auto i = static_cast<std::size_t>(std::max(depth, 0)) + 1; i < path.size(); ++i) {
    const auto& step = t_.locations[path[i]];
    if (step.kind == step_kind::index) {
      const bool is_arrow =
          is_pointer && i == std::size_t(depth) + 1 && t_.numbers[step.which].is_zero();
      is_subscripted = is_subscripted || !is_arrow;
    }
    if (step.kind != step_kind::field || step.which == size_field) continue;
    const std::string& member = code.fields[step.which].name;
    if (member.empty()) continue;
    add_member(name, member, is_subscripted, is_pointer, variable_names_.contains(member));
    is_pointer = is_subscripted = false;
  }
  return name;
}

id namer::name_of(id location, id handle, id loop) {
  bool is_subscripted = false;
  const id through = named_handle(handle, loop, location);
  // These names can differ from loop to loop.
  if (t_.depth_of(location) > 1 || t_.pointer_behind(location, symbol_kind::load) != none ||
      (through != none && t_.depth_of(t_.handles[through].holder) > 0)) {
    return intern(spell(location, handle, loop, is_subscripted));
  }
  if (through != none && t_.locations[location].kind == step_kind::index) {
    return name_of_variable(t_.variable_of(t_.handles[through].holder));
  }
  if (t_.variable_of(location) != none && t_.locations[location].kind != step_kind::field) {
    return name_of_variable(t_.variable_of(location));
  }
  return intern(spell(location, handle, loop, is_subscripted));
}

id namer::name_of_variable(id variable) {
  const auto [found, is_new] = of_variables_.try_emplace(variable);
  if (is_new) found->second = intern(spell_variable(variable));
  return found->second;
}

id namer::of_capture(id name, int count) {
  return intern(numbered(t_.code->functions[t_.function].name + "::" + texts_[name], count));
}

std::string_view namer::variable_in(id name) const {
  return std::string_view(texts_[name]).substr(0, texts_[name].find_first_of(".-["));
}

std::string namer::source_of(id which, id loop) {
  const symbol& s = t_.symbols[which];
  if (s.kind == symbol_kind::load) return text(name_of(s.left, t_.notes[which].handle, loop));
  if (s.kind != symbol_kind::input) return "";
  const function& f = t_.code->functions[t_.function];
  return t_.code->variables[f.parameters[static_cast<std::size_t>(s.detail)]].name;
}

}  // namespace tally::advisor
