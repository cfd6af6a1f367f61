#include "analysis/analyze.hpp"

#include "analysis/idioms.hpp"
#include "analysis/judging/findings.hpp"
#include "analysis/judging/judge.hpp"

namespace tally::advisor {
namespace {

// In order, with outer loops first. One use of a macro may hold several, which a count tells apart.
using loop_key = std::tuple<id, std::uint32_t, std::int64_t, int>;

struct placed_loop {
  loop_advice found;
  std::optional<loop_key> parent;
};

loop_key key_of(const span& where, int count) {
  return {where.file, where.offset, -std::int64_t{where.length}, count};
}

void judge_function(function_rules& rules, bool finds_mentions, std::map<loop_key, placed_loop>& loops) {
  const trace& t = rules.t;
  const function& f = t.code->functions[t.function];
  std::map<span, int> counts;
  table<loop_key> keys;
  for (id loop = 0; loop < t.loops.count(); ++loop) {
    const node& source = f.nodes[t.loops[loop].node];
    loop_advice found = judge(rules, loop);
    found.where = source.where;
    found.function = f.name;
    settle(found);
    if (finds_mentions) add_mentions(found, *t.code, f, source);
    keys.add(key_of(source.where, counts[source.where]++));
    const auto [slot, is_new] = loops.try_emplace(keys[loop]);
    if (!is_new) {
      merge(slot->second.found, std::move(found));
      continue;
    }
    slot->second.found = std::move(found);
    if (t.loops[loop].parent != none) slot->second.parent = keys[t.loops[loop].parent];
  }
}

void add_dormant(const program& code, std::map<loop_key, placed_loop>& loops) {
  std::vector<dormant_loop> sorted = code.dormant_loops;
  std::ranges::sort(sorted, {}, [](const dormant_loop& l) { return key_of(l.where, 0); });
  std::vector<span> open;
  for (const auto& [where, function] : sorted) {
    const auto [slot, is_new] = loops.try_emplace(key_of(where, 0));
    if (!is_new) continue;
    std::erase_if(open, [&](const span& outer) {
      return outer.file != where.file || outer.offset + outer.length <= where.offset;
    });
    if (!open.empty()) slot->second.parent = key_of(open.back(), 0);
    open.push_back(where);
    loop_advice& found = slot->second.found;
    found.where = where;
    found.function = function;
    found.reasons.push_back({obstacle::unknown_code,
                             {where,
                              "nothing instantiates this template: tally needs to know its "
                              "arguments; give it a file that uses the template"},
                             {}});
    settle(found);
  }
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

advice analyze(program code, bool finds_mentions) {
  advice result;
  result.functions = extents_of(code);
  const sharing shared(code);
  recognize_idioms(code, shared);
  const traces all(code, shared);
  aliasing pointers(all);
  const std::vector<bool> read_on_entry = globals_read_on_entry(all);

  std::map<loop_key, placed_loop> loops;
  for (id function = 0; function < code.functions.count(); ++function) {
    if (all.of(function) == nullptr) continue;
    const trace& t = all.of(function)->body;
    function_rules rules{t, shared, pointers, {t, pointers}, {all, t, read_on_entry}, namer(t)};
    judge_function(rules, finds_mentions, loops);
  }
  add_dormant(code, loops);

  std::map<loop_key, id> numbers;
  for (auto& [key, loop] : loops) {
    const auto parent = loop.parent ? numbers.find(*loop.parent) : numbers.end();
    if (parent != numbers.end()) loop.found.parent = parent->second;
    numbers.emplace_hint(numbers.end(), key, result.loops.add(std::move(loop.found)));
  }
  result.files = std::move(code.files);
  return result;
}

}  // namespace tally::advisor
