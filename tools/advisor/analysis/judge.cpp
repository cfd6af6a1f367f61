#include "analysis/judge.hpp"

#include "analysis/tracing/covers.hpp"

namespace tally::advisor {
namespace {

// Once a variable is in doubt, this many more pairs are tried for a sure conflict to point at.
constexpr int tries_after_doubt = 64;

std::string_view spelling(operation op) {
  static constexpr std::array<std::pair<operation, std::string_view>, 9> all{
      {{operation::add, "+"},
       {operation::multiply, "*"},
       {operation::minimum, "min"},
       {operation::maximum, "max"},
       {operation::logical_and, "&&"},
       {operation::logical_or, "||"},
       {operation::bit_and, "&"},
       {operation::bit_or, "|"},
       {operation::bit_xor, "^"}}};
  const auto* const found = std::ranges::find(all, op, &decltype(all)::value_type::first);
  return found == all.end() ? "" : found->second;
}

// A loop's accesses to one root under one name.
struct group {
  id root = none;
  id name = none;
  short_list<id, 8> accesses;
  id first_write = none;
  pattern use = pattern::read_only;
  operation op = operation::none;
  bool used_after = false;
  std::optional<reason> obstacle;
  std::vector<id> assumed_apart;  // names
  bool assumes_rows_apart = false;

  [[nodiscard]] bool is_settled() const {
    return obstacle && obstacle->kind == obstacle::dependence;
  }
};

class loop_judge {
 public:
  loop_judge(function_rules& rules, id loop)
      : rules_(rules),
        t_(rules.t),
        loop_(loop),
        l_(t_.loops[loop]),
        words_(t_, rules.names, loop) {}

  loop_advice run() {
    gather();
    check_control();
    for (group& g : groups_) classify(g);
    for (group& g : groups_) {
      if (g.first_write != none && may_be_aliased(g)) check_aliases(g);
    }
    return conclude();
  }

 private:
  void gather() {
    std::vector<std::tuple<id, id, id>> keyed;
    keyed.reserve(static_cast<std::size_t>(l_.end_access - l_.first_access));
    for (id i = l_.first_access; i < l_.end_access; ++i) {
      const access& a = t_.accesses[i];
      if (check_effect(a)) continue;
      keyed.emplace_back(t_.root_of(a.location), rules_.names.name_of(a.location, a.handle, loop_),
                         i);
    }
    std::ranges::sort(keyed);
    for (const auto& [root, name, position] : keyed) {
      if (groups_.empty() || groups_.back().root != root || groups_.back().name != name) {
        groups_.emplace_back().root = root;
        groups_.back().name = name;
      }
      group& g = groups_.back();
      g.accesses.push_back(position);
      if (g.first_write == none && t_.accesses[position].writes()) g.first_write = position;
    }
  }

  // Notes what an access does beyond plain memory, and says whether that is all that it does.
  bool check_effect(const access& a) {
    const auto once = [&](auto&& explain) {
      const std::tuple key(a.kind, a.location, a.touches_memory() ? none : a.stored);
      if (explained_.insert(key).second) advice_.reasons.push_back(explain());
      return true;
    };
    if (a.kind == access_kind::unknown) return once([&] { return words_.unknown_code(a); });
    if (a.kind == access_kind::stop) return once([&] { return words_.early_exit(a); });
    if (!a.touches_memory()) return true;
    if (t_.locations[a.location].kind == step_kind::hidden) {
      return once([&] { return words_.hidden_state(a); });
    }
    const id variable = t_.variable_of(a.location);
    if (variable != none && t_.code->variables[variable].kept == storage::per_thread) {
      once([&] { return words_.per_thread(a); });
    }
    return false;
  }

  void check_control() {
    if (l_.exit != none) advice_.reasons.push_back(words_.early_exit(l_.exit));
    if (l_.label != none) advice_.reasons.push_back(words_.label());
    if (l_.count == trip_count::cut_short) {
      const function& f = t_.code->functions[t_.function];
      advice_.reasons.push_back(words_.early_exit(f.children[f.nodes[l_.node].first_child + 1]));
    } else if (l_.count == trip_count::unknown) {
      advice_.reasons.push_back(words_.unknown_count());
    }
  }

  [[nodiscard]] id location_of(const group& g) const { return t_.accesses[g.accesses[0]].location; }

  [[nodiscard]] std::span<group> groups_of(id root) {
    return std::ranges::equal_range(groups_, root, {}, &group::root);
  }

  // The groups whose accesses have subscripts that can be compared with this one's.
  short_list<group*> kin_of(const group& g) {
    short_list<group*> kin;
    const bool is_loaded = t_.pointer_behind(g.root, symbol_kind::load) != none;
    for (group& other : is_loaded ? std::span(groups_) : groups_of(g.root)) {
      if (rules_.dependences.in_one_structure(g.root, other.root)) kin.push_back(&other);
    }
    return kin;
  }

  // Without repeats, and with reads first, since a value that flows is the best thing to point at.
  short_list<id, 8> distinct_accesses(const group& g) {
    const auto key = [&](id i) {
      const access& a = t_.accesses[i];
      return std::tuple(a.kind, a.location, a.guard, a.op);
    };
    short_list<id, 8> distinct = g.accesses;
    std::ranges::sort(distinct, {}, [&](id i) { return std::pair(key(i), i); });
    distinct.erase(std::ranges::unique(distinct, {}, key).begin(), distinct.end());
    std::ranges::sort(distinct, {}, [&](id i) { return std::pair(t_.accesses[i].writes(), i); });
    return distinct;
  }

  void classify(group& g) {
    const bool is_counter = g.root == l_.counter && t_.depth_of(location_of(g)) == 0;
    if (is_counter || t_.is_born_in(g.root, loop_)) {
      g.use = pattern::private_copy;
      g.used_after = is_counter && rules_.later.after(loop_, g.root) == later_use::seen;
      return;
    }
    if (g.first_write == none) return;
    const bool is_plain_variable = t_.depth_of(t_.accesses[g.first_write].location) == 0;
    if ((is_plain_variable && make_private(g)) || reduce_as_whole(g)) return;
    g.use = pattern::forall;
    for (group* other : kin_of(g)) {
      compare(g, *other, [&](const access& write, const access& a) {
        return rules_.dependences.test(loop_, write, a);
      });
    }
    const bool is_shared = g.obstacle || g.op != operation::none;
    if (is_shared && !is_plain_variable && make_private(g)) return;
    if (g.is_settled()) doubt_scratch(g);
  }

  // A variable that is only accumulated into, or a flag that is only raised or only lowered.
  bool reduce_as_whole(group& g) {
    const access& first = t_.accesses[g.first_write];
    const bool is_flag = first.kind == access_kind::write && first.stored != none &&
                         t_.type_of(first.location).kind == type_kind::integer &&
                         t_.numbers[first.stored].is_constant();
    const std::int64_t level = is_flag ? t_.numbers[first.stored].constant() : -1;
    operation op = first.op;
    if (level == 0 || level == 1) op = level == 1 ? operation::logical_or : operation::logical_and;
    const auto is_alike = [&](id i) {
      const access& a = t_.accesses[i];
      if (!t_.may_touch(a.location, first.location)) return true;
      return a.location == first.location && a.kind == first.kind && a.op == first.op &&
             (!is_flag || a.stored == first.stored);
    };
    const auto is_own = [&](id i) { return t_.accesses[i].location == first.location; };
    const auto agrees = [&](const group* other) {
      return other->root == g.root && std::ranges::all_of(other->accesses, is_alike) &&
             (other == &g || std::ranges::none_of(other->accesses, is_own));
    };
    const auto is_other_write = [&](id i) { return t_.accesses[i].writes() && !is_own(i); };
    if (op == operation::none || t_.location_varies(first.location, loop_) ||
        t_.locations[first.location].kind == step_kind::part ||
        (is_flag && t_.depth_of(first.location) > 0 && !t_.is_out_parameter(first.location) &&
         t_.locations[first.location].kind == step_kind::index) ||
        std::ranges::any_of(g.accesses, is_other_write) ||
        !std::ranges::all_of(kin_of(g), agrees)) {
      return false;
    }
    g.use = pattern::scalar_reduction;
    g.op = op;
    return true;
  }

  // Tests each write of one group against each access of another.
  void compare(group& g, group& other, auto&& test) {
    if (g.is_settled()) return;
    const short_list<id, 8> mine = distinct_accesses(g);
    int tries = tries_after_doubt;
    for (const id position : &other == &g ? mine : distinct_accesses(other)) {
      const access& a = t_.accesses[position];
      for (const id own : mine) {
        const access& write = t_.accesses[own];
        if (!write.writes() || (&other == &g && a.writes() && own < position)) continue;
        const bool reduces = write.op != operation::none && write.op == a.op &&
                             g.name == other.name &&
                             t_.locations[a.location].kind != step_kind::part &&
                             (g.op == operation::none || g.op == write.op);
        if (reduces && g.use == pattern::sparse_reduction) continue;
        record(g, other, write, a, test(write, a), reduces);
        if (g.is_settled() || (g.obstacle && --tries == 0)) return;
      }
    }
  }

  void record(group& g, group& other, const access& write, const access& a, const dependence& found,
              bool reduces) {
    if (found.is == dependence::degree::absent) {
      g.assumes_rows_apart = g.assumes_rows_apart || found.assumes_rows_apart;
    } else if (reduces) {
      const bool moves =
          t_.location_varies(write.location, loop_) || t_.location_varies(a.location, loop_);
      g.use = std::max(g.use, moves ? pattern::sparse_reduction : pattern::scalar_reduction);
      g.op = write.op;
    } else if (found.is == dependence::degree::certain) {
      // Either order is true of a place that never moves, and this one tells more.
      const bool flows =
          a.reads() && a.location == write.location && !t_.location_varies(a.location, loop_);
      const bool is_reversed = found.second_runs_first && !flows;
      g.obstacle =
          words_.conflict(g.name, is_reversed ? a : write, is_reversed ? write : a, remedy(g));
    } else if (!g.obstacle) {
      const bool is_alias = g.name != other.name && found.about == dependence::doubt::pointers;
      g.obstacle = is_alias ? words_.overlap(write, a, {}) : words_.doubt(write, a, found);
    }
  }

  std::string_view remedy(const group& g) {
    if (std::ranges::find(l_.stepped, g.root) != l_.stepped.end()) {
      return "it moves by a fixed step, so compute it from the loop's counter";
    }
    if (exposed_read(g) == none && rules_.later.after(loop_, g.root) != later_use::never) {
      return "the last value written may be read after the loop";
    }
    return "";
  }

  // The first read of what this group writes that may see a value from before the iteration.
  id exposed_read(const group& g) {
    const id written = t_.accesses[g.first_write].location;
    const bool writes_alike = std::ranges::all_of(g.accesses, [&](id i) {
      return t_.depth_of(t_.accesses[i].location) == t_.depth_of(written);
    });
    for (const group& other : groups_of(g.root)) {
      for (const id i : other.accesses) {
        const access& a = t_.accesses[i];
        const bool matters = a.reads() && (!writes_alike || t_.may_touch(a.location, written));
        if (matters && rules_.later.covered_since(i) < l_.first_access) return i;
      }
    }
    return none;
  }

  // Whether each iteration ends with all that the group writes newly written.
  [[nodiscard]] bool is_always_written(const group& g) const {
    const auto found = std::ranges::lower_bound(l_.last_covers, std::pair(g.root, none));
    if (found == l_.last_covers.end() || found->first != g.root) return false;
    return std::ranges::all_of(g.accesses, [&](id i) {
      const access& a = t_.accesses[i];
      id list = found->second;
      for (int n = 0; a.writes() && list != none && n < cover_horizon; ++n) {
        const cover& c = t_.covers[list];
        if (c.since >= l_.first_access && plainly_contains(t_, c.location, a.location)) return true;
        list = c.next;
      }
      return !a.writes();
    });
  }

  bool make_private(group& g) {
    const auto has_same_variable = [&](const group* other) {
      return other->root == g.root &&
             rules_.names.variable_in(other->name) == rules_.names.variable_in(g.name);
    };
    if (t_.location_varies(g.root, loop_) || !std::ranges::all_of(kin_of(g), has_same_variable) ||
        exposed_read(g) != none) {
      return false;
    }
    const bool is_live = rules_.later.after(loop_, g.root) != later_use::never;
    const auto has_subscript = [&](id i) {
      return std::ranges::any_of(t_.path_of(t_.accesses[i].location),
                                 [&](id at) { return t_.locations[at].kind == step_kind::index; });
    };
    if (is_live && (std::ranges::any_of(g.accesses, has_subscript) || !is_always_written(g))) {
      return false;
    }
    g.use = pattern::private_copy;
    g.op = operation::none;
    g.used_after = is_live;
    g.obstacle.reset();
    return true;
  }

  // An array that iterations overwrite and then read may well be scratch, which could be private.
  void doubt_scratch(group& g) {
    const auto read =
        std::ranges::find_if(g.accesses, [&](id i) { return t_.accesses[i].reads(); });
    const access& write = t_.accesses[g.first_write];
    if (read == g.accesses.end() || *read <= g.first_write || write.reads() ||
        t_.depth_of(write.location) == 0 ||
        rules_.dependences.follows_iteration(loop_, write.location) ||
        rules_.later.after(loop_, g.root) == later_use::seen) {
      return;
    }
    const id exposed = exposed_read(g);
    if (exposed != none && !t_.location_varies(t_.accesses[exposed].location, loop_)) return;
    g.obstacle = words_.scratch(g.name, write, t_.accesses[exposed == none ? *read : exposed],
                                exposed == none);
  }

  [[nodiscard]] bool may_be_aliased(const group& g) const {
    const id variable = t_.variable_of(g.root);
    if (variable != none && !rules_.shared.variables[variable].is_pointed_to &&
        !t_.code->variables[variable].is_external) {
      return false;
    }
    return !t_.is_born_in(g.root, loop_);
  }

  // By the language's rules on types.
  [[nodiscard]] bool cannot_alias(id a, id b) const {
    const type& x = t_.type_of(a);
    const type& y = t_.type_of(b);
    const auto is_open = [](const type& kept) {
      return kept.kind == type_kind::nothing || (kept.bytes <= 1 && !kept.is_bool) ||
             (kept.kind == type_kind::aggregate && !kept.only_floating);
    };
    if (is_open(x) || is_open(y)) return false;
    const auto is_real = [](const type& kept) {
      return kept.only_floating || kept.kind == type_kind::floating;
    };
    // A complex number may be read as two reals.
    if (is_real(x) != is_real(y) || (!is_real(x) && (x.kind != y.kind || x.bytes != y.bytes)))
      return true;
    const location& p = t_.locations[a];
    const location& q = t_.locations[b];
    return p.kind == step_kind::field && q.kind == p.kind && p.which != q.which &&
           x.kind != type_kind::aggregate && y.kind != type_kind::aggregate;
  }

  // A write of one group and an access of the other whose types let them alias, if there are any.
  [[nodiscard]] std::pair<id, id> aliasing_pair(const group& g, const group& other) const {
    const auto kinds_of = [&](const group& of, bool only_writes) {
      short_list<id> kinds;
      for (const id i : of.accesses) {
        const auto is_like = [&](id k) {
          return t_.locations[t_.accesses[k].location].type ==
                 t_.locations[t_.accesses[i].location].type;
        };
        if ((!only_writes || t_.accesses[i].writes()) && std::ranges::none_of(kinds, is_like))
          kinds.push_back(i);
      }
      return kinds;
    };
    for (const id write : kinds_of(g, true)) {
      for (const id i : kinds_of(other, false)) {
        if (!cannot_alias(t_.accesses[write].location, t_.accesses[i].location)) return {write, i};
      }
    }
    return {none, none};
  }

  void check_aliases(group& g) {
    const bool is_named = t_.variable_of(g.root) != none;
    for (group& other : groups_) {
      if (g.is_settled()) return;
      if ((is_named && t_.variable_of(other.root) != none) || !may_be_aliased(other) ||
          rules_.dependences.in_one_structure(g.root, other.root)) {
        continue;
      }
      const relation r =
          rules_.pointers.between(t_, t_.accesses[g.first_write].location, location_of(other));
      if (r.level != closeness::apart || !r.offsets.empty()) check_relation(g, other, r);
    }
  }

  void check_relation(group& g, group& other, const relation& r) {
    const auto [write, position] = aliasing_pair(g, other);
    // Subscripts say nothing of a copy that each thread has, or of a sum that it holds apart.
    const auto is_copied = [](const group& each) {
      return each.use == pattern::private_copy || each.op != operation::none;
    };
    const bool overlaps = r.level == closeness::overlapping ||
                          (r.level == closeness::untraced && write != none) ||
                          (!r.offsets.empty() && (is_copied(g) || is_copied(other)));
    if (overlaps) {
      if (g.obstacle || (other.obstacle && &other < &g)) return;
      g.obstacle =
          words_.overlap(t_.accesses[write == none ? g.first_write : write],
                         t_.accesses[write == none ? other.accesses[0] : position], r.call);
      return;
    }
    const bool is_stated =
        std::ranges::find(other.assumed_apart, g.name) != other.assumed_apart.end();
    if (r.level == closeness::assumed_apart && write != none && !is_stated) {
      g.assumed_apart.push_back(other.name);
    }
    for (const std::int64_t offset : r.offsets) {
      const bool was_clear = !g.obstacle;
      compare(g, other, [&](const access& a, const access& b) {
        return rules_.dependences.test(loop_, a, b, offset);
      });
      if (was_clear && g.obstacle && r.call.file != none) {
        g.obstacle->notes.push_back({r.call, "this call passes pointers into one array"});
      }
    }
  }

  void add_variable(const group& g) {
    const std::string& name = rules_.names.text(g.name);
    if (name.empty() || name == "this") return;
    const pattern use = g.obstacle ? pattern::recurrence : g.use;
    advice_.variables.push_back({name,
                                 use,
                                 g.obstacle ? "" : spelling(g.op),
                                 !g.obstacle || g.is_settled(),
                                 g.used_after && !g.obstacle,
                                 {}});
  }

  void add_assumptions(group& g) {
    if (g.assumes_rows_apart) advice_.assumptions.push_back(words_.rows_apart(g.name));
    std::ranges::sort(g.assumed_apart, {}, [&](id name) { return rules_.names.text(name); });
    g.assumed_apart.erase(std::ranges::unique(g.assumed_apart).begin(), g.assumed_apart.end());
    if (!g.assumed_apart.empty())
      advice_.assumptions.push_back(words_.apart(g.assumed_apart, g.name));
  }

  loop_advice conclude() {
    for (group& g : groups_) {
      add_variable(g);
      add_assumptions(g);
      if (g.obstacle) advice_.reasons.push_back(std::move(*g.obstacle));
    }
    return std::move(advice_);
  }

  function_rules& rules_;
  const trace& t_;
  id loop_;
  const traced_loop& l_;
  explainer words_;
  std::vector<group> groups_;  // by root
  std::set<std::tuple<access_kind, id, id>> explained_;
  loop_advice advice_;
};

}  // namespace

loop_advice judge(function_rules& rules, id loop) { return loop_judge(rules, loop).run(); }

}  // namespace tally::advisor
