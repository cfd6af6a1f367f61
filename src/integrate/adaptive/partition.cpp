#include "integrate/adaptive/partition.hpp"

#include <algorithm>
#include <tally/exact.hpp>

namespace tally::detail {
namespace {

// An end is halved this often at most. Where doubles would allow more, powers of x overflow.
constexpr std::size_t most_levels = 200;

// Near a strong singularity each halving adds almost as much as the last, and the rule's own
// estimate misses the sum of all those to come.
void compare(const piece_figure& whole, piece_figure& left, piece_figure& right) {
  const double change = left.value + right.value - whole.value;
  left.change = right.change = change;
  const double ratio = change / whole.change;
  const bool is_slow = ratio > 0.5 && ratio < 1.5;
  if (!is_slow || std::abs(change) <= whole.rounding) return;
  piece_figure& rough = left.error > right.error ? left : right;
  rough.error = std::max(rough.error, 2 * std::abs(change) / std::max(1 - ratio, 0.001));
}

}  // namespace

std::vector<piece> first_pieces(axis_limits limits, int parts) {
  std::vector<piece> pieces;
  const bool below = std::isinf(limits.lower);
  const bool above = std::isinf(limits.upper);
  double pivot = 0;
  if (below != above) pivot = below ? limits.upper : limits.lower;
  const double stretch = std::max(std::abs(pivot) * 0x1p-8, 1.0);
  const auto tail_edge = [&](int k) { return k == parts ? 0 : std::ldexp(1.0, -k); };
  for (int k = parts; below && k > 0; --k) {
    pieces.push_back({tail_edge(k), tail_edge(k - 1), pivot, stretch});
  }
  const double lower = below ? pivot - stretch : limits.lower;
  const double upper = above ? pivot + stretch : limits.upper;
  const auto edge = [&](int k) { return k == parts ? upper : lower + (upper - lower) / parts * k; };
  for (int k = 0; k < parts; ++k) pieces.push_back({edge(k), edge(k + 1)});
  for (int k = 0; above && k < parts; ++k) {
    pieces.push_back({-tail_edge(k), -tail_edge(k + 1), pivot, stretch});
  }
  return pieces;
}

std::size_t partition::from_end(std::size_t end, std::size_t k) const {
  return end == 0 ? k : pieces_.size() - 1 - k;
}

double partition::place_of(std::size_t k) const {
  if (pieces_.size() > 1 && (k == 0 || k + 1 == pieces_.size())) {
    return k == 0 ? p_->limits[0].lower : p_->limits[0].upper;
  }
  return pieces_[k].x_at(pieces_[k].middle());
}

// At an end, every node must stay some places away from the limit.
bool partition::can_halve(std::size_t k) const {
  const piece& one = pieces_[k];
  const bool is_first = k == 0;
  const bool is_last = k + 1 == pieces_.size();
  if ((is_first && ends_[0].size() == most_levels) || (is_last && ends_[1].size() == most_levels)) {
    return false;
  }
  const double size = std::max(
      {std::abs(one.start), std::abs(one.end), 0x1p-200 * std::min(std::abs(p_->volume), 1.0)});
  return one.end - one.start > (is_first || is_last ? 0x1p-40 : 0x1p-49) * size;
}

double partition::error_of(std::size_t k, std::size_t v) const {
  const piece_figure& own = pieces_[k].figures[v];
  double mismatch = 0;
  if (k > 0) mismatch += std::abs(own.at_start - pieces_[k - 1].figures[v].at_end);
  if (k + 1 < pieces_.size()) mismatch += std::abs(own.at_end - pieces_[k + 1].figures[v].at_start);
  return own.error + mismatch * pieces_[k].blind_length();
}

// Replaces the pieces at an end that cannot be halved again, if extrapolation does better.
// The result's `level` is then how many.
std::optional<end_estimate> partition::extrapolate(std::size_t end, std::size_t v) const {
  const std::vector<halved_end>& halvings = ends_[end];
  const std::size_t last = from_end(end, 0);
  if (can_halve(last)) return std::nullopt;
  const piece& at_end = pieces_[last];
  std::vector<end_level> levels(halvings.size());
  std::vector<std::size_t> pieces_inside(halvings.size());
  std::size_t count = 1;
  for (std::size_t level = halvings.size(); level-- > 0;) {
    levels[level].before = halvings[level].values[v];
    for (; count < pieces_.size(); ++count) {
      const piece& one = pieces_[from_end(end, count)];
      const double distance = std::abs(one.middle() - (end == 0 ? at_end.start : at_end.end));
      if (one.stretch != at_end.stretch || distance > halvings[level].length) break;
      levels[level].inner += one.figures[v].value;
      levels[level].inner_error += std::max(one.figures[v].error, one.figures[v].rounding);
    }
    pieces_inside[level] = count;
  }
  std::optional<end_estimate> found =
      extrapolate_end(levels, at_end.figures[v].value, error_of(last, v));
  if (found) found->level = pieces_inside[found->level];
  return found;
}

survey partition::survey_of(std::size_t v) const {
  survey all;
  all.removable.resize(pieces_.size());
  accumulator<double> total;
  std::size_t replaced[2] = {};
  double worst_error = 0;
  const auto note_error = [&](std::size_t k, double error) {
    if (error > worst_error) all.worst = k;
    worst_error = std::max(worst_error, error);
  };
  for (std::size_t end = 0; end < 2; ++end) {
    const std::optional<end_estimate> found = extrapolate(end, v);
    if (!found || replaced[0] + found->level > pieces_.size()) continue;
    replaced[end] = found->level;
    total += found->value;
    all.magnitude += std::abs(found->value);
    all.lasting_error += found->error;
    note_error(from_end(end, 0), found->error);
  }
  for (std::size_t k = replaced[0]; k < pieces_.size() - replaced[1]; ++k) {
    const piece_figure& own = pieces_[k].figures[v];
    const double error = std::max(error_of(k, v), own.rounding);
    total += own.value;
    all.magnitude += own.magnitude;
    note_error(k, error);
    if (error > own.rounding && can_halve(k)) {
      all.removable[k] = error;
      all.removable_error += error;
    } else {
      all.lasting_error += error;
    }
  }
  all.value = total.value();
  return all;
}

void partition::replace(const std::vector<std::size_t>& chosen, std::vector<piece>& halves) {
  std::vector<piece> pieces;
  auto half = halves.begin();
  for (std::size_t k = 0; k < pieces_.size(); ++k) {
    piece& whole = pieces_[k];
    if (!std::ranges::binary_search(chosen, k)) {
      pieces.push_back(std::move(whole));
      continue;
    }
    halved_end before{whole.end - whole.start, {}};
    for (std::size_t v = 0; v < p_->values; ++v) {
      compare(whole.figures[v], half[0].figures[v], half[1].figures[v]);
      before.values.push_back(whole.figures[v].value);
    }
    for (std::size_t end = 0; end < 2; ++end) {
      if (k == from_end(end, 0)) ends_[end].push_back(before);
    }
    pieces.push_back(std::move(*half++));
    pieces.push_back(std::move(*half++));
  }
  pieces_ = std::move(pieces);
}

void partition::transfer(archive& file) {
  file(pieces_, ends_[0], ends_[1]);
  file.require(pieces_.size() <= most_pieces);
  for (const piece& one : pieces_) {
    file.require(one.figures.size() == p_->values && one.start <= one.end);
  }
  for (const std::vector<halved_end>& levels : ends_) {
    file.require(levels.size() <= most_levels);
    for (const halved_end& level : levels) file.require(level.values.size() == p_->values);
  }
}

}  // namespace tally::detail
