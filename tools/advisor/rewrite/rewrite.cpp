// Chooses among the loops, and gathers their changes.
#include <fmt/core.h>

#include "rewrite/one_loop.hpp"

namespace tally::advisor {
namespace {

refused_loop not_parallel(const subject& all, id loop) {
  const loop_advice& advised = all.found.loops[loop];
  std::string why =
      advised.parallel == verdict::no ? "it is not parallel" : "it may not be parallel";
  const char* link = ": ";
  for (const reason& each : advised.reasons) {
    why.append(std::exchange(link, "; ")).append(each.summary.text);
  }
  return {loop, refusal::not_parallel, why};
}

class selection {
 public:
  selection(const rewrite_context& context, std::vector<id> candidates)
      : context_(context), all_(context.all), changes_(all_.found.files) {
    std::ranges::sort(candidates);
    for (const id loop : candidates) {
      if (all_.found.loops[loop].parallel != verdict::yes ||
          !states_.emplace(loop, state::waiting).second) {
        continue;
      }
      for (const site instance : all_.instances_of(loop)) {
        for (const id callee : all_.called_from(instance.function, all_.at(instance).where)) {
          callers_[callee].push_back(loop);
        }
      }
    }
  }

  // With `explains_all`, it also says why it passes over a loop.
  rewriting choose(const std::vector<id>& candidates, bool explains_all) && {
    for (const id loop : std::set(candidates.begin(), candidates.end())) {
      if (!states_.contains(loop)) {
        if (explains_all) result_.refused.push_back(not_parallel(all_, loop));
      } else if (decide(loop) == state::inside && explains_all) {
        result_.refused.push_back({loop, refusal::already_parallel,
                                   "it runs inside another of the loops, so it is left alone"});
      }
    }
    changes_.join_regions("#pragma omp end declare target", "#pragma omp declare target");
    std::ranges::sort(result_.loops);
    std::ranges::sort(result_.refused, {}, &refused_loop::loop);
    for (id file = 0; file < all_.found.files.count(); ++file) {
      const span whole{file, 0, std::uint32_t(all_.found.files[file].text().size())};
      std::string diff = changes_.diff(file);
      if (!diff.empty()) result_.files.push_back({file, changes_.applied(whole), std::move(diff)});
    }
    return std::move(result_);
  }

 private:
  // A loop that only needs another flag keeps its claim, since those in it would be a poor second.
  enum class state : std::uint8_t { waiting, refused, inside, claimed };

  bool is_inside_another(id loop) {
    std::vector<id> around;
    for (id outer = all_.found.loops[loop].parent; outer != none;
         outer = all_.found.loops[outer].parent) {
      around.push_back(outer);
    }
    for (const site instance : all_.instances_of(loop)) {
      const std::vector<id>& callers = callers_[instance.function];
      around.insert(around.end(), callers.begin(), callers.end());
    }
    return std::ranges::any_of(around, [&](id outer) {
      if (!states_.contains(outer)) return false;
      return decide(outer) == state::claimed || (outer != loop && is_tiny(all_, loop));
    });
  }

  state decide(id loop) {
    state& now = states_.at(loop);
    if (now != state::waiting) return now;
    now = state::refused;  // in case it is reached again, by recursion
    if (is_inside_another(loop)) return now = state::inside;
    try {
      editor all = changes_;
      all.merge(rewrite_loop(context_, loop));
      if (all.has_overlap())
        throw cannot_rewrite(
            "it needs other changes to a function than a loop before it: rewrite it alone");
      changes_ = std::move(all);
      result_.loops.push_back(loop);
      return now = state::claimed;
    } catch (const cannot_rewrite& failure) {
      result_.refused.push_back({loop, failure.kind, failure.what()});
      const bool keeps_claim =
          failure.kind == refusal::needs_extent || failure.kind == refusal::wrong_strategy;
      return now = keeps_claim ? state::claimed : state::refused;
    }
  }

  const rewrite_context& context_;
  const subject& all_;
  editor changes_;
  rewriting result_;
  std::map<id, state> states_;             // of the candidates that are `yes`
  std::map<id, std::vector<id>> callers_;  // by function: the candidates that lead to it
};

}  // namespace

struct parallelizer::state {
  state(inputs given, bool colour, extras wanted) : all(std::move(given), colour, wanted) {}

  [[nodiscard]] rewriting choose(const std::vector<id>& loops, const rewrite_options& options,
                                 bool explains_all) const {
    const rewrite_context context{all, stores, directives, options};
    return selection(context, loops).choose(loops, explains_all);
  }

  subject all;
  store_index stores{all};
  existing_directives directives{all};
};

parallelizer::parallelizer(inputs given, bool colour, extras wanted)
    : state_(std::make_unique<state>(std::move(given), colour, wanted)) {}

parallelizer::~parallelizer() = default;

advice& parallelizer::found() { return state_->all.found; }

bool parallelizer::lacks_functions() const {
  const subject& all = state_->all;
  for (id f = 0; f < all.code.functions.count(); ++f) {
    if (all.code.functions[f].body == none && !all.calls_of(f).empty()) return true;
  }
  return false;
}

rewriting parallelizer::rewrite(const std::vector<id>& loops,
                                const rewrite_options& options) const {
  return state_->choose(loops, options, true);
}

rewriting parallelizer::rewrite_outermost(const std::vector<id>& candidates,
                                          const rewrite_options& options) const {
  return state_->choose(candidates, options, false);
}

}  // namespace tally::advisor
