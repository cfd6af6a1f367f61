#include "analysis/tracing/summary.hpp"

#include "analysis/rules/coverage.hpp"
#include "analysis/tracing/covers.hpp"

namespace tally::advisor {
namespace {

// A summary forgets an array's subscripts beyond this many accesses to it, or once one of them
// lies this many calls down. That bounds it, however deep the calls go.
constexpr int most_per_array = 64;
constexpr std::uint8_t deepest_call = 16;
// Later reads of arrays are taken to see what the caller wrote, which is the safe side.
constexpr std::size_t most_looked_up = 4096;

class blurrer {
 public:
  explicit blurrer(trace& t) : t_(t) {}

  id blur(id at) {
    if (at >= blurred_.count())
      blurred_.resize(static_cast<std::size_t>(t_.locations.count()), none);
    if (blurred_[at] != none) return blurred_[at];
    const id made = blur_anew(at);
    return blurred_[at] = made;
  }

 private:
  id blur_anew(id at) {
    location step = t_.locations[at];
    if (const id load = t_.pointer_behind(at, symbol_kind::load);
        load != none && step.parent == none) {
      symbol blurred = t_.symbols[load];
      blurred.left = blur(blurred.left);
      step.which = t_.add(blurred);
    }
    if (step.parent != none) step.parent = blur(step.parent);
    if (step.kind == step_kind::index) {
      const auto [found, is_new] = subscripts_.try_emplace(step.parent, none);
      if (is_new) found->second = t_.opaque_number();
      step.which = found->second;
      step.extent = none;
    }
    return t_.add(step);
  }

  trace& t_;
  table<id> blurred_;
  short_map<id, id> subscripts_;
};

bool has_moving_subscript(const trace& t, id at) {
  for (; at != none; at = t.locations[at].parent) {
    const location& step = t.locations[at];
    if (step.kind == step_kind::index && !t.numbers[step.which].is_constant()) return true;
    if (step.kind == step_kind::pointee && t.symbols[step.which].kind == symbol_kind::load) {
      return has_moving_subscript(t, t.symbols[step.which].left);
    }
  }
  return false;
}

std::array<id, 4> identity(const access& a) {
  const bool is_memory = a.touches_memory();
  const id manner =
      (static_cast<id>(a.kind) << 16) | (static_cast<id>(a.op) << 8) | id{a.is_covered};
  return {manner, is_memory ? a.location : none, a.guard, is_memory ? a.stored : none};
}

void drop_repeats(std::vector<access>& accesses) {
  interner<std::array<id, 4>> seen;
  seen.reserve(accesses.size());
  std::size_t kept = 0;
  for (const access& a : accesses) {
    if (std::cmp_equal(seen.add(identity(a)), kept)) accesses[kept++] = a;
  }
  accesses.resize(kept);
}

std::vector<access> outward_accesses(const trace& t) {
  std::vector<access> outward;
  outward.reserve(std::min<std::size_t>(t.accesses.size(), most_per_array));
  int proofs = most_per_array;
  for (id i = 0; i < t.accesses.count(); ++i) {
    access a = t.accesses[i];
    if (a.touches_memory() && t.is_born_in(a.location, none)) continue;
    const bool is_looked_up =
        a.reads() && (t.depth_of(a.location) == 0 || outward.size() < most_looked_up);
    a.is_covered = is_looked_up && covered_since(t, i, proofs) != none;
    if (!a.touches_memory() || !has_moving_subscript(t, a.location)) a.guard = none;
    const bool stores_number = a.writes() && t.type_of(a.location).kind == type_kind::integer;
    if (stores_number && a.stored != none && !t.numbers[a.stored].is_constant()) a.stored = none;
    outward.push_back(a);
  }
  drop_repeats(outward);
  return outward;
}

void bound_size(trace& t, std::vector<access>& accesses, int most) {
  const auto is_blurred = [](const access& a) { return a.calls >= deepest_call; };
  if (std::ssize(accesses) <= most && std::ranges::none_of(accesses, is_blurred)) return;
  // A fixed place, as `mesh->count` is, stays known at any depth, unless there are many.
  const bool are_few = std::ssize(accesses) <= most;
  const auto is_blurrable = [&](const access& a) {
    return a.touches_memory() && (!are_few || has_moving_subscript(t, a.location));
  };
  blurrer subscripts(t);
  short_map<id, std::int64_t> counts;
  for (const access& a : accesses) {
    if (is_blurrable(a)) counts[subscripts.blur(a.location)] += is_blurred(a) ? most + 1 : 1;
  }
  for (access& a : accesses) {
    a.calls = std::min(a.calls, deepest_call);
    if (!is_blurrable(a)) continue;
    if (const id blurred = subscripts.blur(a.location); counts[blurred] > most) {
      a.location = blurred;
      a.guard = none;
      a.calls = deepest_call;
    }
  }
  drop_repeats(accesses);
}

// A function that writes nothing, and passes itself only numbers, reads in its own calls what it
// reads anyway, though at other subscripts.
void see_through_recursion(trace& t, std::vector<access>& outward) {
  const auto is_own_call = [&](const access& a) {
    return a.kind == access_kind::unknown && a.stored == t.function;
  };
  const auto passes_pointer = [&](const call_site& call) {
    return call.callee == t.function &&
           std::ranges::any_of(call.pointers, [](id pointer) { return pointer != none; });
  };
  const auto has_effect = [&](const access& a) {
    if (!a.touches_memory()) return !is_own_call(a);
    return a.writes() && !t.is_born_in(a.location, none);
  };
  if (std::ranges::none_of(t.accesses, is_own_call) ||
      std::ranges::any_of(t.accesses, has_effect) || std::ranges::any_of(t.calls, passes_pointer)) {
    return;
  }
  std::erase_if(outward, is_own_call);
  bound_size(t, outward, 0);
  for (access& a : t.accesses) {
    if (is_own_call(a)) a.kind = access_kind::nothing;
  }
}

}  // namespace

summary summarize(trace& t, std::span<const id> covers_at_return, const value& result,
                  changes changed) {
  summary s{outward_accesses(t), {}, result, std::move(changed), {}};
  see_through_recursion(t, s.accesses);
  bound_size(t, s.accesses, most_per_array);

  short_map<id, int> writes;
  for (const access& a : t.accesses) {
    if (!a.writes()) continue;
    ++writes[t.root_of(a.location)];
    s.changes_a_copy = s.changes_a_copy || t.is_copy_of_argument(a.location);
  }
  for (id list : covers_at_return) {
    const std::size_t first = s.covers.size();
    for (int i = 0; list != none && i < cover_horizon; ++i, list = t.covers[list].next) {
      cover kept = t.covers[list];
      if (writes[t.root_of(kept.location)] > 1) kept.stored = {};
      if (std::ranges::none_of(std::span(s.covers).subspan(first), [&](const cover& c) {
            return plainly_contains(t, c.location, kept.location);
          })) {
        s.covers.push_back(kept);
      }
    }
  }
  for (id root = 0; root < t.locations.count(); ++root) {
    if (t.locations[root].parent != none || !t.about_root(root).has_escaped) continue;
    const id input = t.pointer_behind(root, symbol_kind::input);
    if (input != none) s.escaping.push_back(static_cast<std::size_t>(t.symbols[input].detail));
  }
  const auto is_own = [&](id variable) {
    return t.code->variables[variable].function == t.function;
  };
  for (auto* list : {&s.changed.variables, &s.changed.reseated}) {
    list->erase(std::ranges::remove_if(*list, is_own).begin(), list->end());
  }
  s.accesses.shrink_to_fit();
  return s;
}

}  // namespace tally::advisor
