#include "integrate/plot_axis.hpp"

#include <fmt/core.h>

#include <cmath>

#include "integrate/digits.hpp"

namespace tally::cli {
namespace {

constexpr long double margin = 0.05L;  // of the span, at each end
constexpr int most_ticks = 6;

// 1, 2 or 5 times 10^place.
struct round_number {
  long double value;
  int place;
};

round_number round_up(long double x) {
  const int place = static_cast<int>(std::floor(std::log10(x)));
  const long double unit = std::pow(10.0L, place);
  for (const int factor : {1, 2, 5}) {
    if (factor * unit >= x) return {factor * unit, place};
  }
  return {10 * unit, place + 1};
}

}  // namespace

plot_axis plot_axis::linear(extent shown) {
  if (shown.empty()) shown.include(0);
  const long double middle = (shown.least + shown.most) / 2;
  long double half = (shown.most - shown.least) / 2;
  if (half == 0) half = middle == 0 ? 1 : std::abs(middle) / 10;
  // Ticks are doubles, which must differ.
  half = std::max({half, std::abs(middle) * 4e-15L, 1e-321L}) * (1 + 2 * margin);
  return {middle - half, middle + half, false};
}

plot_axis plot_axis::of_magnitudes(extent shown) {
  // Over a factor of 10, the whole decades that cover it have at least two ticks.
  if (shown.least > 0 && shown.most >= 10 * shown.least) {
    const long double first = std::log10(shown.least);
    const long double last = std::log10(shown.most);
    const long double room = margin * (last - first);
    if (last - first >= 2) return {first - room, last + room, true};
    return {std::floor(first - room), std::ceil(last + room), true};
  }
  return {0, shown.most > 0 ? shown.most * (1 + 2 * margin) : 1, false};
}

double plot_axis::position_of(long double x) const {
  constexpr long double far = 1000;  // renderers lose shapes with huge coordinates
  const long double along = is_logarithmic_ ? std::log10(x) : x;
  return static_cast<double>(std::clamp((along - first_) / (last_ - first_), -far, far));
}

std::vector<plot_axis::tick> plot_axis::ticks() const {
  const long double least_step = (last_ - first_) / most_ticks;
  const round_number step = round_up(is_logarithmic_ ? std::max(least_step, 1.0L) : least_step);
  // Whole numbers up to a million read best in full.
  const bool is_plain = step.place > 0 && std::max(-first_, last_) < 1e6L;
  std::vector<tick> all;
  const long long last = std::llround(std::floor(last_ / step.value));
  for (long long k = std::llround(std::ceil(first_ / step.value)); k <= last; ++k) {
    const long double along = static_cast<long double>(k) * step.value;
    if (std::abs(along) > std::numeric_limits<double>::max()) continue;
    all.push_back({static_cast<double>((along - first_) / (last_ - first_)),
                   is_logarithmic_
                       ? fmt::format("1e{}", std::llround(along))
                       : rounded_at(static_cast<double>(along), is_plain ? 0 : step.place)});
  }
  return all;
}

}  // namespace tally::cli
