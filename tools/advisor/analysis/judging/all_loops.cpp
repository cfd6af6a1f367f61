#include "analysis/judging/all_loops.hpp"

#include <atomic>

#include "analysis/judging/findings.hpp"
#include "analysis/judging/judge.hpp"
#include "threads.hpp"

namespace tally::advisor {
namespace {

constexpr id loops_per_batch = 32;
// Each has its own notes on pointers, and they share one heap.
constexpr std::size_t most_threads = 4;

class batch_judge {
 public:
  batch_judge(const traces& all, const std::vector<bool>& read_on_entry, extras wanted)
      : all_(all), read_on_entry_(read_on_entry), pointers_(all), wanted_(wanted) {}

  void judge_batch(const table<loop_of_function>& loops, id first, table<loop_advice>& found) {
    // Names are numbered as they are met, and their order decides which conflict is shown.
    if (rules_) rules_->names.forget();
    for (id i = first; i < std::min(first + loops_per_batch, loops.count()); ++i) {
      found[i] = advice_on(rules_of(loops[i].function), loops[i].loop);
      if (found[i].parent != none) found[i].parent += i - loops[i].loop;
    }
  }

 private:
  function_rules& rules_of(id function) {
    if (rules_ && rules_->t.function == function) return *rules_;
    const trace& t = all_.of(function)->body;
    return rules_.emplace(function_rules{t,
                                         all_.shared(),
                                         pointers_,
                                         {t, pointers_},
                                         {all_, t, read_on_entry_},
                                         flag_values(t),
                                         namer(t)});
  }

  loop_advice advice_on(function_rules& rules, id loop) const {
    const function& f = all_.code().functions[rules.t.function];
    const node& source = f.nodes[rules.t.loops[loop].node];
    loop_advice found = judge(rules, loop, wanted_.cares);
    found.where = source.where;
    found.function = f.name;
    found.parent = rules.t.loops[loop].parent;
    settle(found);
    if (wanted_.mentions) add_mentions(found, all_.code(), f, source);
    return found;
  }

  const traces& all_;
  const std::vector<bool>& read_on_entry_;
  aliasing pointers_;
  std::optional<function_rules> rules_;
  extras wanted_;
};

}  // namespace

table<loop_of_function> loops_in(const traces& all) {
  table<loop_of_function> loops;
  for (id function = 0; function < all.code().functions.count(); ++function) {
    const id count = all.of(function) == nullptr ? 0 : all.of(function)->body.loops.count();
    for (id loop = 0; loop < count; ++loop) loops.add({function, loop});
  }
  return loops;
}

table<loop_advice> judge_all(const traces& all, const table<loop_of_function>& loops,
                             extras wanted) {
  const std::vector<bool> read_on_entry = globals_read_on_entry(all);
  table<loop_advice> found(loops.size());
  std::atomic<id> next = 0;
  const std::size_t batches = (loops.size() + loops_per_batch - 1) / loops_per_batch;
  on_threads(std::min({batches, most_threads, usable_cores()}), [&] {
    batch_judge mine(all, read_on_entry, wanted);
    for (id first = 0; (first = next.fetch_add(loops_per_batch)) < loops.count();) {
      mine.judge_batch(loops, first, found);
    }
  });
  return found;
}

}  // namespace tally::advisor
