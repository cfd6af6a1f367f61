#include "integrate/formula_integrand.hpp"

namespace tally::cli {

static_assert(formula_block == detail::block_points);
static_assert(max_variables == detail::most_dimensions);
static_assert(max_formula_values == detail::most_values);

detail::integrand integrand_from(const formula& f, const std::vector<variable>& variables) {
  detail::integrand erased;
  erased.values = f.values();
  erased.on_cpu = [f](const double* x, int count, double* out) { f.evaluate(x, count, out); };
  erased.on_gpu =
      detail::kernels_from_source(f.cuda_source(), static_cast<int>(variables.size()), f.values());
  erased.identity = f.canonical();
  for (const variable& axis : variables) erased.names.push_back(axis.name);
  return erased;
}

}  // namespace tally::cli
