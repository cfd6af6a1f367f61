#include "rewrite/one_loop.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "rewrite/writers.hpp"

namespace tally::advisor {
namespace {

// A large GPU runs some 250,000 threads at once. Starting a kernel takes as long as 10,000 cheap
// iterations do on the host.
constexpr std::int64_t surely_short = 64;
constexpr std::int64_t short_loop = 1024;
constexpr std::int64_t long_loop = 65536;

struct inner_loop {
  id loop;
  id counter;
};

// The outermost parallel loops within, but for those that are known to be short.
std::vector<inner_loop> long_loops_in(const loop_job& job) {
  std::vector<inner_loop> found;
  std::set<id> covered;
  for (id c = 1; c < job.print.counters.count(); ++c) {
    const counter& each = job.print.counters[c];
    const auto& loops = job.all.found.loops;
    const auto advised = std::ranges::find(loops, job.all.at(each.loop).where, &loop_advice::where);
    const bool is_long = advised != loops.end() && advised->parallel == verdict::yes &&
                         job.print.is_invariant(job.print.trips(c), job.names) &&
                         job.print.trips(c) != job.print.trips(0) &&
                         job.names.number(job.print.trips(c)).value_or(long_loop) >= long_loop;
    if (is_long && !covered.contains(each.parent))
      found.push_back({id(advised - loops.begin()), c});
    if (is_long || covered.contains(each.parent)) covered.insert(c);
  }
  return found;
}

// Nothing, if one of them cannot be rewritten.
std::optional<editor> rewrite_all(const rewrite_context& context,
                                  const std::vector<inner_loop>& loops) {
  editor changes(context.all.found.files);
  try {
    for (const inner_loop& each : loops) changes.merge(rewrite_loop(context, each.loop));
  } catch (const cannot_rewrite&) {
    return std::nullopt;
  }
  return changes;
}

// A short loop that no `collapse` joins with a long one stays on the host, and starts that one on
// the whole device each time. If the counts are not constants, the program chooses as it runs.
editor spread_over_device(const rewrite_context& context, loop_job& job) {
  const polynomial trips = job.print.trips(0);
  const std::optional<std::int64_t> fixed = job.names.number(trips);
  std::vector<inner_loop> inner;
  if (collapsible_depth(job) == 1 && job.print.is_invariant(trips, job.names) &&
      fixed.value_or(0) < short_loop) {
    inner = long_loops_in(job);
  }
  const bool is_decided = fixed.value_or(short_loop) <= surely_short;
  // A function cannot be both on the device and a host for kernels.
  const auto is_in_callee = [&](const inner_loop& l) {
    return job.print.counters[l.counter].loop.function != job.loop.function;
  };
  if (!is_decided) std::erase_if(inner, is_in_callee);
  std::optional<editor> on_host = inner.empty() ? std::nullopt : rewrite_all(context, inner);
  std::vector<std::string> tests;
  if (!fixed && on_host)
    tests.push_back(fmt::format("{} < {}", job.names.spell(trips), short_loop));
  if (on_host && !is_decided && !job.names.number(job.print.trips(inner[0].counter))) {
    tests.push_back(job.names.spell_test(job.print.trips(inner[0].counter) - long_loop - 1));
  }
  if (on_host && tests.empty()) return *on_host;
  if (on_host) {
    const std::string copy = on_host->extract(job.written.statement);
    job.changes.insert_before(
        job.written.statement,
        {fmt::format("if ({}) {{", fmt::join(tests, " && ")), copy, "} else"});
  }
  write_for_device(job);
  if (on_host) job.changes.merge(*on_host);
  return job.changes;
}

editor rewrite_instance(const rewrite_context& context, id loop, site instance) {
  context.directives.check(instance, context.options.to);
  loop_job job(context.all, context.stores, context.options, loop, instance);
  if (is_gpu(context.options.to)) return spread_over_device(context, job);
  if (context.options.to != target::tally || !write_as_lambda(job)) write_for_threads(job);
  return job.changes;
}

}  // namespace

bool is_tiny(const subject& all, id loop) {
  return std::ranges::all_of(all.instances_of(loop), [&](site instance) {
    if (!all.written.functions.at(instance.function).loops.contains(all.at(instance).where))
      return false;
    places names(all, instance);
    const footprint print = footprint_of(all, instance, names);
    polynomial total;
    for (id c = 0; c < print.counters.count(); ++c) total = total + print.passes(c);
    return names.number(total).value_or(short_loop) < short_loop;
  });
}

editor rewrite_loop(const rewrite_context& context, id loop) {
  std::optional<editor> agreed;
  for (const site instance : context.all.instances_of(loop)) {
    editor changes = rewrite_instance(context, loop, instance);
    if (agreed && agreed->edits() != changes.edits()) {
      throw cannot_rewrite("the instances of its template need different code: specialize it");
    }
    agreed = std::move(changes);
  }
  if (!agreed) throw cannot_rewrite("it is in no function that runs: move it into one");
  return *agreed;
}

}  // namespace tally::advisor
