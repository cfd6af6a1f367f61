#include "analysis/rules/flattening.hpp"

namespace tally::advisor {
namespace {

constexpr int most_dimensions = 5;
// `a[i*n + n - 1]` and `a[i*n + j + 1]` may each reach into a neighbouring row.
constexpr std::int64_t widest_reach = 3;

// The factors of the counters that are not plain numbers, smallest first.
short_list<polynomial> strides_in(const iteration_pair& pair, const polynomial& difference) {
  short_list<polynomial> strides;
  for (const term& t : difference.terms()) {
    if (degree(t.symbols) == 1) continue;
    for (const id factor : t.symbols) {
      if (factor == none || !pair.varies(factor)) continue;
      polynomial stride = difference.quotient(polynomial::of(factor));
      if (!stride.is_valid() || stride.any_symbol([&](id s) { return pair.varies(s); })) continue;
      if (stride.leading_term().coefficient < 0) stride = stride * -1;
      if (std::ranges::find(strides, stride) == strides.end()) strides.push_back(stride);
    }
  }
  std::ranges::sort(strides, {}, [](const polynomial& p) {
    return std::pair(degree(p.leading_term().symbols), p.leading_term().coefficient);
  });
  return strides;
}

// In `a[i*n + j]` and `a[k*n + j]`, in a loop over j, only a bound tells which factor is the
// stride.
short_list<polynomial> fixed_strides_in(iteration_pair& pair, const polynomial& difference) {
  short_list<polynomial> strides;
  const auto consider = [&](const polynomial& stride) {
    if (!stride.is_valid() || stride.is_constant() || difference.quotient(stride).is_zero() ||
        std::ranges::find(strides, stride) != strides.end()) {
      return;
    }
    strides.push_back(stride);
  };
  for (const term& t : difference.terms()) {
    if (degree(t.symbols) == 1) continue;
    for (const id factor : t.symbols) {
      if (factor != none && !pair.varies(factor)) consider(polynomial::of(factor));
    }
    consider(pair.iterations());
  }
  return strides;
}

// The least k for which `k * stride - columns` is provably positive.
std::optional<std::int64_t> reach(const iteration_pair& pair, const polynomial& stride,
                                  const polynomial& columns) {
  const auto holds = [&](std::int64_t k) {
    return pair.proves_at_least_zero(stride * k - columns - 1);
  };
  if (holds(1)) return 1;
  if (!holds(widest_reach)) return std::nullopt;
  return holds(widest_reach - 1) ? widest_reach - 1 : widest_reach;
}

formula split(iteration_pair& pair, const polynomial& difference, int dimensions) {
  if (dimensions == most_dimensions) return formula::zero(difference);
  short_list<polynomial> strides = strides_in(pair, difference);
  if (strides.empty()) strides = fixed_strides_in(pair, difference);
  for (const polynomial& stride : strides) {
    const polynomial rows = difference.quotient(stride);
    const polynomial columns = difference - rows * stride;
    const auto above = reach(pair, stride, columns);
    const auto below = above ? reach(pair, stride, columns * -1) : std::nullopt;
    if (!above || !below) continue;
    // The stride is positive, since the columns lie strictly between two of its multiples.
    formula cases = formula::any();
    for (std::int64_t k = 1 - *below; k < *above; ++k) {
      formula row = split(pair, rows + k, dimensions + 1);
      cases.parts.push_back(
          formula::all(std::move(row), split(pair, columns - stride * k, dimensions + 1)));
    }
    if (cases.parts.size() == 1) return std::move(cases.parts[0]);
    return cases;
  }
  return formula::zero(difference);
}

}  // namespace

formula unflatten(iteration_pair& pair, const polynomial& difference) {
  return split(pair, difference, 0);
}

}  // namespace tally::advisor
