#include "analysis/tracing/memory.hpp"

#include "analysis/tracing/covers.hpp"

namespace tally::advisor {
namespace {

std::size_t cell_class(const type& kept) { return kept.kind == type_kind::pointer ? 1 : 0; }

}  // namespace

bool memory::is_shared(id variable) const {
  const auto& notes = shared_.variables[variable];
  return notes.is_pointed_to || notes.is_captured ||
         t_.code->variables[variable].function != t_.function;
}

memory::root_versions& memory::versions_of(id root) {
  if (root >= roots_.count()) roots_.resize(2 * static_cast<std::size_t>(root) + 8);
  return roots_[root];
}

std::int64_t memory::version_of_variable(id root) const {
  const id variable = t_.locations[root].which;
  std::int64_t version = root < roots_.count() ? roots_[root].itself : 0;
  if (is_shared(variable)) version = std::max(version, anything_);
  if (!shared_.variables[variable].is_pointed_to) return version;
  return std::max(version, through_pointers_[cell_class(t_.type_of(root))]);
}

std::int64_t memory::version_of(id location) const {
  const auto& step = t_.locations[location];
  if (step.kind == step_kind::variable) return version_of_variable(location);
  const id root = t_.root_of(location);
  const id variable = t_.variable_of(root);
  std::int64_t version = root < roots_.count() ? roots_[root].inside : 0;
  if (variable == none || is_shared(variable)) {
    version = std::max({version, aggregates_, anything_});
  }
  const std::size_t kind = cell_class(t_.type_of(location));
  if (step.kind != step_kind::field) return std::max(version, elements_[kind]);
  if (const auto found = fields_.find(step.which); found != fields_.end()) {
    version = std::max(version, found->second);
  }
  if (t_.type_of(step.parent).kind == type_kind::pointer) {
    version = std::max(version, version_of(step.parent));  // a span's size
  }
  return shared_.fields[step.which].is_pointed_to ? std::max(version, through_pointers_[kind])
                                                  : version;
}

value memory::anything(id type, symbol_kind pointer_kind) {
  if (type == none) return {};
  const auto& wanted = t_.code->types[type];
  if (wanted.kind == type_kind::integer) return {t_.opaque_number()};
  if (wanted.kind != type_kind::pointer) return {};
  return {none, t_.pointer_of(t_.fresh({pointer_kind}), wanted.pointee)};
}

value memory::still_valid(const value& held, std::int64_t version, id type) {
  const bool is_integer = t_.code->types[type].kind == type_kind::integer;
  const bool is_lost =
      is_integer ? held.number == none : version < moved_ && t_.is_on_heap(held.pointer);
  return is_lost ? anything(type) : held;
}

value memory::load(const value& place, id type, std::int64_t version) {
  const auto& wanted = t_.code->types[type];
  if (t_.locations[place.pointer].kind == step_kind::part) return anything(type);
  const id loaded = t_.add(symbol{symbol_kind::load, place.pointer, none, version});
  if (t_.notes[loaded].handle == none) t_.notes[loaded].handle = place.handle;
  if (wanted.kind == type_kind::integer) return {t_.number_of(loaded)};
  return {none, t_.pointer_of(loaded, wanted.pointee)};
}

value memory::read(const value& place, id type) {
  const type_kind kind = t_.code->types[type].kind;
  if (kind != type_kind::integer && kind != type_kind::pointer) return {};
  const std::int64_t version = version_of(place.pointer);
  if (t_.locations[place.pointer].kind == step_kind::variable) {
    const binding b = at(place.pointer);
    if (b.version >= version) return still_valid(b.held, b.version, type);
    return load(place, type, version);
  }
  id c = covers_of(place.pointer);
  for (int i = 0; c != none && i < cover_horizon; ++i, c = t_.covers[c].next) {
    const cover& last = t_.covers[c];
    if (last.location != place.pointer || last.version != version || last.stored == value())
      continue;
    value held = still_valid(last.stored, version, type);
    if (held.pointer != none) {
      held.handle = t_.handles.add(
          {place.pointer, last.since, t_.depth_of(held.pointer), held.handle, place.handle});
    }
    return held;
  }
  return load(place, type, version);
}

value memory::read_anew(const value& place, id type) { return load(place, type, ++clock_); }

void memory::note_field(id field) {
  fields_[field] = ++clock_;
  if (shared_.fields[field].is_pointed_to) elements_ = {clock_, clock_};
}

void memory::note_write(id location) {
  const auto& step = t_.locations[location];
  const type& kept = t_.type_of(location);
  const id variable = t_.variable_of(location);
  if (kept.kind == type_kind::floating || kept.only_floating || step.kind == step_kind::hidden) {
    return;
  }
  const std::int64_t now = ++clock_;
  const bool is_aggregate = kept.kind == type_kind::aggregate || kept.kind == type_kind::nothing;
  if (is_aggregate || step.parent == none) versions_of(t_.root_of(location)).inside = now;
  const bool is_seen_elsewhere = variable == none || shared_.variables[variable].is_pointed_to;
  const bool may_be_named =
      variable == none && t_.pointer_behind(location, symbol_kind::allocation) == none;
  if (is_aggregate) {
    if (is_seen_elsewhere) aggregates_ = now;
    if (step.kind != step_kind::part) return;
    if (may_be_named) through_pointers_ = {now, now};
    if (variable != none) unbind(t_.root_of(location));
  } else if (step.kind == step_kind::field) {
    note_field(step.which);
  } else if (step.kind != step_kind::variable || is_seen_elsewhere) {
    elements_[cell_class(kept)] = now;
    if (may_be_named && t_.numbers[step.which].is_constant()) {
      through_pointers_[cell_class(kept)] = now;
    }
  }
}

void memory::may_write(id location) {
  note_write(location);
  if (t_.locations[location].kind == step_kind::variable) unbind(location);
}

void memory::write(id location, value stored, id since, id earliest) {
  note_write(location);
  const id root = t_.root_of(location);
  const bool is_variable = t_.locations[location].kind == step_kind::variable;
  if (!is_variable || is_shared(t_.variable_of(root))) escape(stored);
  if (t_.locations[location].kind == step_kind::part) return;
  binding b = at(root);
  if (is_variable) {
    if (stored.pointer != none) {
      stored.handle = t_.handles.add({root, since, t_.depth_of(stored.pointer), stored.handle});
    }
    b = {stored, clock_, t_.covers.add({location, since, b.covers, stored, 0})};
  } else {
    b.covers = add_cover(t_, {location, since, b.covers, stored, version_of(location)}, earliest);
  }
  set(root, b);
}

void memory::expect(const changes& coming) {
  for (const id field : coming.fields) note_field(field);
  const std::int64_t now = ++clock_;
  for (const std::size_t kind : {0U, 1U}) {
    if (coming.elements[kind] || coming.anything) elements_[kind] = now;
    if (coming.through_pointers[kind]) through_pointers_[kind] = now;
  }
  if (coming.aggregates) aggregates_ = now;
  if (coming.anything) anything_ = now;
  if (coming.moves_storage) moved_ = now;
}

void memory::bind(id root, const value& held) {
  note_write(root);
  set(root, {held, clock_, at(root).covers});
}

void memory::unbind(id root) {
  escape(at(root).held);
  versions_of(root) = {++clock_, clock_};
}

void memory::escape(const value& pointer) {
  if (pointer.pointer != none) t_.about_root(pointer.pointer).has_escaped = true;
}

void memory::set(id root, const binding& b) {
  if (root >= bindings_.count()) bindings_.resize(2 * static_cast<std::size_t>(root) + 8);
  trail_.emplace_back(root, std::exchange(bindings_[root], b));
}

void memory::set_covers(id root, id covers) {
  binding b = at(root);
  b.covers = covers;
  set(root, b);
}

memory::difference memory::since(mark then) const {
  short_list<id, 16> roots;
  for (std::size_t i = then; i < trail_.size(); ++i) roots.push_back(trail_[i].first);
  std::ranges::sort(roots);
  difference changed;
  for (const id root : roots) {
    if (changed.empty() || changed.back().first != root) changed.emplace_back(root, at(root));
  }
  return changed;
}

void memory::rewind(mark then) {
  for (; trail_.size() > then; trail_.pop_back()) {
    bindings_[trail_.back().first] = trail_.back().second;
  }
}

void memory::merge(std::span<const difference> paths, const test& outcome) {
  if (paths.size() == 1) {
    for (const auto& [root, b] : paths[0]) set(root, b);
    return;
  }
  new_join();
  short_list<id, 16> roots;
  for (const difference& path : paths) {
    for (const auto& change : path) roots.push_back(change.first);
  }
  std::ranges::sort(roots);
  roots.erase(std::ranges::unique(roots).begin(), roots.end());
  for (const id root : roots) {
    short_list<binding> each;
    for (const difference& path : paths) {
      const auto found = std::ranges::lower_bound(path, root, {}, &std::pair<id, binding>::first);
      each.push_back(found != path.end() && found->first == root ? found->second : at(root));
    }
    merge_root(root, {each.data(), each.size()}, outcome);
  }
}

void memory::merge_root(id root, std::span<const binding> each, const test& outcome) {
  binding merged = each[0];
  short_list<value> values;
  for (const binding& b : each) {
    merged.covers = intersect_covers(t_, merged.covers, b.covers, at(root).covers);
    merged.version = std::min(merged.version, b.version);
    values.push_back(b.held);
  }
  if (t_.locations[root].kind != step_kind::variable) {
    set(root, merged);
    return;
  }
  const id type = t_.locations[root].type;
  if (merged.version < version_of_variable(root)) {
    for (const value& lost : values) escape(lost);
    unbind(root);
    set(root, merged);
    return;
  }
  for (std::size_t i = 0; i < each.size(); ++i) {
    if (values[i].pointer != none) values[i] = still_valid(values[i], each[i].version, type);
  }
  merged.held = merge_values({values.data(), values.size()}, type, outcome);
  merged.version = clock_;
  if (merged.held.pointer != none && merged.held.handle == none) {
    merged.held.handle =
        t_.handles.add({root, t_.accesses.count() - 1, t_.depth_of(merged.held.pointer), none});
  }
  set(root, merged);
}

value memory::merge_values(std::span<const value> values, id type, const test& outcome) {
  const auto all_have = [&](auto part, id wanted) {
    return std::ranges::all_of(values, [&](const value& v) { return v.*part == wanted; });
  };
  if (values.empty() || type == none) return {};
  if (t_.code->types[type].kind == type_kind::integer) {
    if (all_have(&value::number, values[0].number)) return values[0];
    if (values.size() != 2 || values[0].number == none || values[1].number == none) return {};
    return {choose(t_, outcome, values[0].number, values[1].number)};
  }
  // A null pointer reaches no memory, so it need not count.
  const auto some = std::ranges::find_if(values, [](const value& v) { return v.pointer != none; });
  if (some == values.end()) return {};
  const auto agrees = [&](const value& v) {
    return v.pointer == none || v.pointer == some->pointer;
  };
  if (std::ranges::all_of(values, agrees)) return *some;

  const id merged = t_.fresh({symbol_kind::merged, joins_});
  for (const value& v : values) {
    t_.notes[merged].sources.push_back(v.pointer);
    t_.chosen_handles[merged].push_back(v.handle);
    escape(v);
  }
  return {none, t_.pointer_of(merged, t_.code->types[type].pointee)};
}

}  // namespace tally::advisor
