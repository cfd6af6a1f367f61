#include "analysis/judging/findings.hpp"

#include <algorithm>
#include <unordered_map>

namespace tally::advisor {
namespace {

verdict verdict_of(const reason& r) {
  const bool is_certain = r.kind == obstacle::dependence || r.kind == obstacle::hidden_state ||
                          r.kind == obstacle::early_exit;
  return is_certain ? verdict::no : verdict::unknown;
}

bool is_member_of(std::string_view name, std::string_view holder) {
  return name.size() > holder.size() && name.starts_with(holder) &&
         std::string_view(".-[").find(name[holder.size()]) != std::string_view::npos;
}

// `mesh` says nothing beside `mesh->x`, if it is only read, nor `p.x` beside a private `p`.
void drop_implied(std::vector<variable_advice>& variables) {
  std::vector<bool> is_implied(variables.size());
  for (std::size_t i = 0; i < variables.size(); ++i) {
    const variable_advice& holder = variables[i];
    for (std::size_t j = i + 1; j < variables.size() && variables[j].name.starts_with(holder.name);
         ++j) {
      if (!is_member_of(variables[j].name, holder.name)) continue;
      if (holder.use == pattern::read_only) {
        is_implied[i] = true;
      } else if (holder.use == pattern::private_copy && variables[j].use <= holder.use) {
        is_implied[j] = true;
      }
    }
  }
  std::erase_if(variables, [&](const variable_advice& v) {
    return is_implied[static_cast<std::size_t>(&v - variables.data())];
  });
}

void drop_repeats(auto& items, auto key) {
  items.erase(std::ranges::unique(items, {}, key).begin(), items.end());
}

void sort_once_each(auto& items) {
  std::ranges::sort(items);
  drop_repeats(items, std::identity());
}

void sort_worst_first(std::vector<variable_advice>& variables) {
  std::ranges::sort(variables, [](const variable_advice& a, const variable_advice& b) {
    return std::tie(a.name, b.use, a.reduction, b.proven, b.used_after, b.is_beside_reduction) <
           std::tie(b.name, a.use, b.reduction, a.proven, a.used_after, a.is_beside_reduction);
  });
}

// The variables are in order, with the worst pattern of each name first.
void drop_lesser_patterns(std::vector<variable_advice>& variables) {
  const auto adds_nothing = [](const variable_advice& kept, const variable_advice& next) {
    const bool needs_own_care = !kept.reduction.empty() && kept.reduction != next.reduction &&
                                (!next.reduction.empty() || next.is_beside_reduction);
    return kept.name == next.name && !needs_own_care;
  };
  variables.erase(std::ranges::unique(variables, adds_nothing).begin(), variables.end());
}

class mention_finder {
 public:
  mention_finder(loop_advice& found, const program& code, const function& f)
      : found_(found), code_(code), f_(f) {
    for (variable_advice& v : found.variables) {
      const std::string_view name = v.name;
      by_last_word_.emplace(name.substr(name.find_last_of(".>:") + 1), &v);
    }
  }

  void visit(const node& n) {
    for (const id child : f_.children_of(n)) visit(f_.nodes[child]);
    const bool is_member = n.kind == node_kind::member;
    if ((!is_member && n.kind != node_kind::variable) || n.where.file != found_.where.file) return;
    const auto which = static_cast<id>(n.value);
    const std::string& word = is_member ? code_.fields[which].name : code_.variables[which].name;
    const std::string_view text = code_.files[n.where.file].text(n.where);
    if (word.empty() || !text.ends_with(word)) return;
    variable_advice* best = nullptr;
    for (auto [v, end] = by_last_word_.equal_range(word); v != end; ++v) {
      const std::string_view name = v->second->name;
      const bool has_same_start = text.starts_with(name.substr(0, name.find_first_of(".-[")));
      const bool fits = is_member ? name != word && (best == nullptr || has_same_start) : false;
      if (fits || name == text) best = v->second;
      if (name == text) break;
    }
    if (best == nullptr) return;
    const auto length = static_cast<std::uint32_t>(word.size());
    best->mentions.push_back({n.where.file, n.where.offset + n.where.length - length, length});
  }

 private:
  loop_advice& found_;
  const program& code_;
  const function& f_;
  std::unordered_multimap<std::string_view, variable_advice*> by_last_word_;
};

}  // namespace

void settle(loop_advice& found) {
  sort_worst_first(found.variables);
  drop_lesser_patterns(found.variables);
  drop_implied(found.variables);

  for (const reason& r : found.reasons) found.parallel = std::max(found.parallel, verdict_of(r));
  std::erase_if(found.reasons, [&](const reason& r) { return verdict_of(r) != found.parallel; });
  const auto key = [](const reason& r) { return std::tie(r.summary.where, r.summary.text); };
  std::ranges::sort(found.reasons, {}, key);
  drop_repeats(found.reasons, key);

  if (found.parallel != verdict::yes) found.assumptions.clear();
  sort_once_each(found.assumptions);
}

void add_mentions(loop_advice& found, const program& code, const function& f, const node& loop) {
  mention_finder(found, code, f).visit(loop);
  for (variable_advice& v : found.variables) sort_once_each(v.mentions);
}

void merge(loop_advice& kept, loop_advice other) {
  if (other.parallel > kept.parallel) {
    other.parent = kept.parent;
    kept = std::move(other);
  } else if (kept.parallel == verdict::yes) {
    kept.variables.insert(kept.variables.end(), other.variables.begin(), other.variables.end());
    kept.cares.insert(kept.cares.end(), other.cares.begin(), other.cares.end());
    kept.shared_arrays.insert(kept.shared_arrays.end(), other.shared_arrays.begin(),
                              other.shared_arrays.end());
    kept.assumptions.insert(kept.assumptions.end(), other.assumptions.begin(),
                            other.assumptions.end());
    // No one pattern serves an instantiation that reduces a variable and one that sets it.
    sort_worst_first(kept.variables);
    drop_repeats(kept.variables,
                 [](const variable_advice& v) { return std::tie(v.name, v.use, v.reduction); });
    sort_once_each(kept.assumptions);
  }
}

}  // namespace tally::advisor
