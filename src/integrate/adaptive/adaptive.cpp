// Adaptive quadrature in one dimension: each iteration halves the pieces with the largest errors.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tally/exact.hpp>

#include "integrate/adaptive/piece.hpp"
#include "integrate/adaptive/singular_end.hpp"

namespace tally::detail {
namespace {

constexpr std::size_t most_pieces = 20'000;
// Bounds the time between two chances to stop.
constexpr std::size_t most_halvings = 256;
// An end is halved this often at most. Where doubles would allow more, powers of x overflow.
constexpr std::size_t most_levels = 200;
// Without a tolerance, this share of the integral of the absolute value counts as converged.
constexpr double acceptable_error = 1e-8;
constexpr auto nodes = static_cast<index_t>(kronrod_nodes);

// The first pieces are `parts` for each section: the finite one, and each infinite tail. A tail's
// double in length, so that they see features on any scale.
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

// The piece at an end, before one of its halvings.
struct halved_end {
  double length = 0;
  std::vector<double> values;

  void transfer(archive& file) { file(length, values); }
};

// One value's integral, from all the pieces.
struct survey {
  double value = 0;
  double magnitude = 0;
  double lasting_error = 0;
  double removable_error = 0;
  std::vector<double> removable;  // by halving each piece
  std::size_t worst = 0;          // the piece with the largest error
};

class adaptive final : public estimator {
 public:
  explicit adaptive(const problem& p) : p_(&p) {}

  bool advance(engine& sampling, const plan& goal) override {
    if (pieces_.empty()) {
      const auto sections = static_cast<index_t>(first_pieces(p_->limits[0], 1).size());
      require_samples(goal, nodes * sections, "adaptive");
      const auto parts = std::bit_floor(static_cast<unsigned>(
          std::clamp<index_t>(goal.budget / (2 * nodes * sections), 1, 16)));
      std::vector<piece> pieces = first_pieces(p_->limits[0], static_cast<int>(parts));
      measure(*p_, sampling, pieces);
      pieces_ = std::move(pieces);
      samples_ = nodes * std::ssize(pieces_);
      return true;
    }
    const std::vector<std::size_t> chosen = choose((goal.budget - samples_) / (2 * nodes));
    if (chosen.empty()) return false;
    std::vector<piece> halves;
    for (const std::size_t k : chosen) {
      const piece& whole = pieces_[k];
      halves.push_back({whole.start, whole.middle(), whole.pivot, whole.stretch});
      halves.push_back({whole.middle(), whole.end, whole.pivot, whole.stretch});
    }
    measure(*p_, sampling, halves);
    samples_ += nodes * std::ssize(halves);
    replace(chosen, halves);
    return true;
  }

  [[nodiscard]] estimate assess() const override {
    estimate now(p_->values);
    now.samples = samples_;
    now.ready = !pieces_.empty();
    for (std::size_t v = 0; v < p_->values && now.ready; ++v) {
      const survey all = survey_of(v);
      now.values[v] = p_->volume < 0 ? 0 - all.value : all.value;
      now.errors[v] = all.lasting_error + all.removable_error;
      if (all.magnitude == 0) now.note_flat(*p_, v);
      const bool is_rough = !(now.errors[v] <= acceptable_error * all.magnitude);
      const bool is_stuck = all.removable_error <= all.lasting_error || pieces_.size() >= most_pieces;
      const std::string trouble =
          fmt::format("{}the error {} near {:.6g}: the integral may diverge, or the integrand is "
                      "singular, noisy or oscillating there; if the point is inside, integrate up "
                      "to it and on from it",
                      p_->label_of(v), is_stuck ? "does not fall" : "is still large",
                      place_of(all.worst));
      if (is_rough && !p_->has_tolerance()) {
        now.doubts.push_back(is_stuck ? trouble : p_->label_of(v) + "the samples ran out before the error was small: take more");
      } else if (is_stuck && (is_rough || now.obstacle.empty())) {
        now.obstacle = is_rough ? trouble : "rounding allows no smaller error; loosen the tolerance, or give atol for an integral near zero";
      }
    }
    return now;
  }

  void transfer(archive& file) override {
    file(samples_, pieces_, ends_[0], ends_[1]);
    file.require(samples_ >= 0 && samples_ <= most_samples && pieces_.size() <= most_pieces);
    for (const piece& one : pieces_) {
      file.require(one.figures.size() == p_->values && one.start <= one.end);
    }
    for (const std::vector<halved_end>& levels : ends_) {
      file.require(levels.size() <= most_levels);
      for (const halved_end& level : levels) file.require(level.values.size() == p_->values);
    }
  }

 private:
  [[nodiscard]] std::size_t from_end(std::size_t end, std::size_t k) const {
    return end == 0 ? k : pieces_.size() - 1 - k;
  }

  [[nodiscard]] double place_of(std::size_t k) const {
    if (pieces_.size() > 1 && (k == 0 || k + 1 == pieces_.size())) {
      return k == 0 ? p_->limits[0].lower : p_->limits[0].upper;
    }
    return pieces_[k].x_at(pieces_[k].middle());
  }

  // At an end, every node must stay some places away from the limit.
  [[nodiscard]] bool can_halve(std::size_t k) const {
    const piece& one = pieces_[k];
    const bool is_first = k == 0;
    const bool is_last = k + 1 == pieces_.size();
    if ((is_first && ends_[0].size() == most_levels) || (is_last && ends_[1].size() == most_levels)) {
      return false;
    }
    const double size = std::max({std::abs(one.start), std::abs(one.end), 0x1p-200 * std::min(std::abs(p_->volume), 1.0)});
    return one.end - one.start > (is_first || is_last ? 0x1p-40 : 0x1p-49) * size;
  }

  [[nodiscard]] double error_of(std::size_t k, std::size_t v) const {
    const piece_figure& own = pieces_[k].figures[v];
    double mismatch = 0;
    if (k > 0) mismatch += std::abs(own.at_start - pieces_[k - 1].figures[v].at_end);
    if (k + 1 < pieces_.size()) mismatch += std::abs(own.at_end - pieces_[k + 1].figures[v].at_start);
    return own.error + mismatch * pieces_[k].blind_length();
  }

  // Replaces the pieces at an end that cannot be halved again, if extrapolation does better.
  // Returns how many, and their value and error.
  [[nodiscard]] std::optional<end_estimate> extrapolate(std::size_t end, std::size_t v) const {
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

  [[nodiscard]] survey survey_of(std::size_t v) const {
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

  // In rising order. The tolerance has no say, so a tighter one takes the same steps and more.
  [[nodiscard]] std::vector<std::size_t> choose(index_t room) const {
    std::vector<double> urgency(pieces_.size());
    for (std::size_t v = 0; v < p_->values; ++v) {
      const survey all = survey_of(v);
      if (!(all.removable_error > all.lasting_error)) continue;
      const double largest = std::ranges::max(all.removable);
      for (std::size_t k = 0; k < pieces_.size(); ++k) {
        urgency[k] = std::max(urgency[k], all.removable[k] / largest);
      }
    }
    std::vector<std::size_t> chosen;
    for (std::size_t k = 0; k < pieces_.size(); ++k) {
      if (urgency[k] >= 0.25) chosen.push_back(k);
    }
    std::ranges::stable_sort(chosen, std::greater(), [&](std::size_t k) { return urgency[k]; });
    chosen.resize(std::min({chosen.size(), most_halvings, most_pieces - pieces_.size(),
                            static_cast<std::size_t>(std::max<index_t>(room, 0))}));
    std::ranges::sort(chosen);
    return chosen;
  }

  // Near a strong singularity each halving adds almost as much as the last, and the rule's own
  // estimate misses the sum of all those to come.
  static void compare(const piece_figure& whole, piece_figure& left, piece_figure& right) {
    const double change = left.value + right.value - whole.value;
    left.change = right.change = change;
    const double ratio = change / whole.change;
    if (!(ratio > 0.5 && ratio < 1.5) || std::abs(change) <= whole.rounding) return;
    piece_figure& rough = left.error > right.error ? left : right;
    rough.error = std::max(rough.error, 2 * std::abs(change) / std::max(1 - ratio, 0.001));
  }

  void replace(const std::vector<std::size_t>& chosen, std::vector<piece>& halves) {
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

  const problem* p_;
  index_t samples_ = 0;
  std::vector<piece> pieces_;  // in the order of x
  std::vector<halved_end> ends_[2];
};

}  // namespace

std::unique_ptr<estimator> make_adaptive(const problem& p) { return std::make_unique<adaptive>(p); }

}  // namespace tally::detail
