#include <fmt/core.h>

#include "rewrite/updates.hpp"
#include "rewrite/writers.hpp"

namespace tally::advisor {
namespace {

// An iteration must give one term, or its own additions would round.
bool has_one_term(const loop_job& job, const reduction& r) {
  const auto is_outermost = [](const use* u) { return u->counter == 0 && !u->is_in_callee; };
  return r.is_scalar && r.op == operation::add && r.kind == value_kind::binary64 &&
         hindrance_to_copying(job, r).empty() && std::ranges::all_of(r.uses, is_outermost) &&
         std::ranges::count_if(r.uses, &use::writes) == 1;
}

bool fits(const loop_job& job) {
  const loop_syntax& loop = job.written;
  const bool has_plain_header = loop.declares_counter && loop.first.file != none &&
                                loop.end.file != none && loop.header.file != none;
  return job.function.is_cxx20 && has_plain_header && !loop.has_continue && job.privates.empty() &&
         job.scratches.empty() && job.reductions.size() <= 1 &&
         (job.reductions.empty() || has_one_term(job, job.reductions[0]));
}

}  // namespace

bool write_as_lambda(loop_job& job) {
  if (!fits(job)) return false;
  const loop_syntax& loop = job.written;
  const std::string first = job.fresh("first");
  const std::string end = job.fresh("last");
  job.include("tally/tally.hpp");
  job.before = {fmt::format("const tally::index_t {} = {};", first, job.all.text(loop.first)),
                fmt::format("const tally::index_t {} = {};", end, job.all.text(loop.end))};
  const std::string call =
      fmt::format("(tally::cpu{{}}, {{{0}, {0} < {1} ? {1} : {0}}}, [&](const {2} {3}) {{", first,
                  end, loop.counter_type, job.all.code.variables[loop.counter].name);
  std::string opening = "tally::for_each" + call;
  lines tail{"});"};
  if (!job.reductions.empty()) {
    const reduction& sum = job.reductions[0];
    const std::string total = job.fresh(sum.name, "_total");
    const std::string term = job.fresh(sum.name, "_term");
    const std::string place = place_of(job, sum);
    opening = fmt::format("auto {} = tally::accumulate{} double {} = -0.0;", total, call, term);
    redirect(job, sum, term);
    tail = {fmt::format("return {};", term), "});",
            fmt::format("{} = ({} += {}).value();", place, total, place)};
  }
  // Comments between the header and the body stay.
  job.changes.replace(loop.header, opening);
  job.finish({}, tail);
  return true;
}

}  // namespace tally::advisor
