#include "analysis/tracing/traces.hpp"

#include "analysis/tracing/tracer.hpp"

namespace tally::advisor {

traces::traces(const program& code, const sharing& shared)
    : code_(code), shared_(shared), done_(code.functions.size()), is_started_(done_.size()) {
  for (id function = 0; function < done_.count(); ++function) trace_once(function);
}

const traced_function* traces::trace_once(id function) {
  const auto index = static_cast<std::size_t>(function);
  if (!is_started_[index] && code_.functions[function].body != none) {
    is_started_[index] = true;
    auto traced = std::make_unique<traced_function>(traced_function{trace(code_, function), {}});
    traced->effects = tracer(*this, traced->body).run_function();
    traced->body.shrink_to_fit();
    done_[function] = std::move(traced);
  }
  return of(function);
}

}  // namespace tally::advisor
