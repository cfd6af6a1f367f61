#include "analysis/analyze.hpp"

#include "analysis/idioms.hpp"
#include "analysis/judging/all_loops.hpp"
#include "analysis/judging/findings.hpp"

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
};

found_loops judged_loops(const traces& all, extras wanted) {
  const table<loop_of_function> loops = loops_in(all);
  found_loops found{judge_all(all, loops, wanted), {}};
  short_map<span, int> counts;
  for (id i = 0; i < loops.count(); ++i) {
    if (loops[i].loop == 0) counts.clear();
    const span where = found.loops[i].where;
    found.order.emplace_back(key_of(where, counts[where]++), i);
  }
  return found;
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
    open.push_back(all.loops.add(std::move(found)));
    all.order.emplace_back(key_of(where, 0), open.back());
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

advice analyze(program& code, extras wanted) {
  advice result;
  if (wanted.functions) result.functions = extents_of(code);
  const sharing shared(code);
  recognize_idioms(code, shared);
  found_loops loops = judged_loops(traces(code, shared), wanted);
  add_dormant(code, loops);
  result.loops = in_order(std::move(loops));
  result.files = std::move(code.files);
  return result;
}

}  // namespace tally::advisor
