#include "analysis/analyze.hpp"

#include "analysis/idioms.hpp"
#include "analysis/judging/findings.hpp"
#include "analysis/judging/judge.hpp"

namespace tally::advisor {
namespace {

// In order, with outer loops first. One use of a macro may hold several, which a count tells apart.
using loop_key = std::tuple<id, std::uint32_t, std::int64_t, int>;

loop_key key_of(const span& where, int count) {
  return {where.file, where.offset, -std::int64_t{where.length}, count};
}

// As they are found. Each instantiation of a template has its own, and a parent is an index here.
struct found_loops {
  table<loop_advice> loops;
  std::vector<std::pair<loop_key, id>> order;

  void add(loop_advice found, int count) {
    const loop_key key = key_of(found.where, count);
    order.emplace_back(key, loops.add(std::move(found)));
  }
};

void judge_function(function_rules& rules, bool finds_mentions, found_loops& all) {
  const trace& t = rules.t;
  const function& f = t.code->functions[t.function];
  short_map<span, int> counts;
  const id first = all.loops.count();
  for (id loop = 0; loop < t.loops.count(); ++loop) {
    const node& source = f.nodes[t.loops[loop].node];
    loop_advice found = judge(rules, loop);
    found.where = source.where;
    found.function = f.name;
    if (t.loops[loop].parent != none) found.parent = first + t.loops[loop].parent;
    settle(found);
    if (finds_mentions) add_mentions(found, *t.code, f, source);
    all.add(std::move(found), counts[source.where]++);
  }
}

void add_dormant(const program& code, found_loops& all) {
  std::vector<dormant_loop> sorted = code.dormant_loops;
  std::ranges::sort(sorted, {}, [](const dormant_loop& l) { return key_of(l.where, 0); });
  std::ranges::sort(all.order);
  const auto judged = std::ssize(all.order);
  std::vector<id> open;
  for (const dormant_loop& dormant : sorted) {
    const span where = dormant.where;
    if (std::ranges::binary_search(all.order.begin(), all.order.begin() + judged, key_of(where, 0),
                                   {}, &std::pair<loop_key, id>::first)) {
      continue;
    }
    std::erase_if(open, [&](id each) {
      const span& outer = all.loops[each].where;
      return outer.file != where.file || outer.offset + outer.length <= where.offset;
    });
    loop_advice found;
    found.where = where;
    found.function = dormant.function;
    if (!open.empty()) found.parent = open.back();
    found.reasons.push_back({obstacle::unknown_code,
                             {where,
                              "nothing instantiates this template: tally needs to know its "
                              "arguments; give it a file that uses the template"},
                             {}});
    settle(found);
    open.push_back(all.loops.count());
    all.add(std::move(found), 0);
  }
}

// One for each place in the source.
table<loop_advice> in_order(found_loops all) {
  if (!std::ranges::is_sorted(all.order)) std::ranges::sort(all.order);
  table<loop_advice> loops;
  loops.reserve(all.loops.size());
  table<id> numbers(all.loops.size(), none);
  const loop_key* previous = nullptr;
  for (const auto& [key, index] : all.order) {
    loop_advice& found = all.loops[index];
    if (previous != nullptr && *previous == key) {
      merge(loops.back(), std::move(found));
    } else {
      if (found.parent != none) found.parent = numbers[found.parent];
      loops.add(std::move(found));
    }
    numbers[index] = loops.count() - 1;
    previous = &key;
  }
  return loops;
}

table<function_extent> extents_of(const program& code) {
  table<function_extent> extents;
  table<id> numbers(code.functions.size(), none);
  for (id f = 0; f < code.functions.count(); ++f) {
    const function& each = code.functions[f];
    if (each.body != none && !each.is_initializer)
      numbers[f] = extents.add({each.name, each.where, {}});
  }
  for (id f = 0; f < code.functions.count(); ++f) {
    for (const node& n : code.functions[f].nodes) {
      const id callee = n.kind == node_kind::call ? numbers[static_cast<id>(n.value)] : none;
      if (callee != none && numbers[f] != none)
        extents[numbers[f]].calls.push_back({callee, n.where});
    }
  }
  return extents;
}

}  // namespace

advice analyze(program code, extras wanted) {
  advice result;
  if (wanted.functions) result.functions = extents_of(code);
  const sharing shared(code);
  recognize_idioms(code, shared);
  const traces all(code, shared);
  aliasing pointers(all);
  const std::vector<bool> read_on_entry = globals_read_on_entry(all);

  found_loops loops;
  for (id function = 0; function < code.functions.count(); ++function) {
    if (all.of(function) == nullptr) continue;
    const trace& t = all.of(function)->body;
    function_rules rules{t, shared, pointers, {t, pointers}, {all, t, read_on_entry}, namer(t)};
    judge_function(rules, wanted.mentions, loops);
  }
  add_dormant(code, loops);
  result.loops = in_order(std::move(loops));
  result.files = std::move(code.files);
  return result;
}

}  // namespace tally::advisor
