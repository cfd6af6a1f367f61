// GCC gives each OpenMP thread a whole warp, and only `simd` fills its 32 lanes.
#include "rewrite/writers.hpp"

namespace tally::advisor {
namespace {

// The stack that GCC reserves for a lane's calls, in bytes. Nothing checks for an overflow.
constexpr std::int64_t lane_stack = 128;

struct frame_sizes {
  std::int64_t optimized = 0;  // arrays, structs, and what has its address taken
  std::int64_t unoptimized = 0;
};

// Of all the callees together, which is at least that of any chain of calls.
frame_sizes frames_of(const loop_job& job) {
  const program& code = job.all.code;
  const std::set<id> callees = job.all.called_from(job.loop.function, job.advised.where);
  frame_sizes total;
  for (id v = 0; v < code.variables.count(); ++v) {
    if (!callees.contains(code.variables[v].function)) continue;
    const type& kept = code.types[code.variables[v].type];
    const std::int64_t bytes = std::max<std::int64_t>(kept.bytes, 8);
    total.unoptimized += bytes;
    if (kept.kind == type_kind::aggregate || job.all.shared.variables[v].is_pointed_to) {
      total.optimized += bytes;
    }
  }
  const auto recurses = [&](id f) {
    return job.all.called_from(f, code.functions[f].where).contains(f);
  };
  if (std::ranges::any_of(callees, recurses)) total.optimized += lane_stack;
  return total;
}

}  // namespace

bool can_use_lanes(loop_job& job) {
  // Lanes would share a thread's `firstprivate` copy.
  const auto is_record = [](const private_variable& p) {
    return p.variable->kind == value_kind::record;
  };
  // GCC 12 miscompiles their atomic update of a scalar variable.
  const auto is_atomic_variable = [&](const reduction& r) {
    return (job.options.by == strategy::atomic || r.variable == nullptr) && !r.uses.empty() &&
           job.names.areas[r.uses[0]->area].shape == area::form::variable;
  };
  const frame_sizes frames = frames_of(job);
  // The other half is for the compiler's own temporaries, and for the library's functions.
  if (frames.optimized > lane_stack / 2 || std::ranges::any_of(job.privates, is_record) ||
      std::ranges::any_of(job.reductions, is_atomic_variable)) {
    return false;
  }
  if (frames.unoptimized > lane_stack / 2) {
    job.assumptions.emplace_back(
        "GCC builds it with -O1 or more, or its calls overflow a lane's stack");
  }
  return true;
}

}  // namespace tally::advisor
