// Adaptive quadrature in one dimension: each iteration halves the pieces with the largest errors.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "integrate/adaptive/partition.hpp"

namespace tally::detail {
namespace {

// Bounds the time between two chances to stop.
constexpr std::size_t most_halvings = 256;
// Without a tolerance, this share of the integral of the absolute value counts as converged.
constexpr double acceptable_error = 1e-7;
// With a looser tolerance, a divergent integral could grow until it met it.
constexpr double believable_error = 1e-3;
constexpr auto nodes = static_cast<index_t>(kronrod_nodes);

class adaptive final : public estimator {
 public:
  explicit adaptive(const problem& p) : p_(&p), line_(p) {}

  bool advance(engine& sampling, const plan& goal) override {
    if (line_.pieces().empty()) {
      const auto sections = static_cast<index_t>(first_pieces(p_->limits[0], 1).size());
      require_samples(goal, nodes * sections, "adaptive");
      const auto parts = std::bit_floor(
          static_cast<unsigned>(std::clamp<index_t>(goal.budget / (2 * nodes * sections), 1, 16)));
      std::vector<piece> pieces = first_pieces(p_->limits[0], static_cast<int>(parts));
      measure(*p_, sampling, pieces);
      line_ = partition(*p_, std::move(pieces));
      samples_ = nodes * std::ssize(line_.pieces());
      return true;
    }
    const std::vector<std::size_t> chosen = choose((goal.budget - samples_) / (2 * nodes));
    if (chosen.empty()) return false;
    std::vector<piece> halves;
    for (const std::size_t k : chosen) {
      const piece& whole = line_.pieces()[k];
      halves.push_back({whole.start, whole.middle(), whole.pivot, whole.stretch});
      halves.push_back({whole.middle(), whole.end, whole.pivot, whole.stretch});
    }
    measure(*p_, sampling, halves);
    samples_ += nodes * std::ssize(halves);
    line_.replace(chosen, halves);
    return true;
  }

  [[nodiscard]] estimate assess() const override {
    estimate now(p_->values);
    now.samples = samples_;
    now.ready = !line_.pieces().empty();
    for (std::size_t v = 0; v < p_->values && now.ready; ++v) {
      const survey all = line_.survey_of(v);
      now.values[v] = p_->volume < 0 ? 0 - all.value : all.value;
      now.errors[v] = all.lasting_error + all.removable_error;
      if (all.magnitude == 0) now.note_flat(*p_, v);
      judge(v, all, now);
    }
    return now;
  }

  void transfer(archive& file) override {
    file(samples_, line_);
    file.require(samples_ >= 0 && samples_ <= most_samples);
  }

 private:
  void judge(std::size_t v, const survey& all, estimate& now) const {
    const bool is_stuck =
        all.removable_error <= all.lasting_error || line_.pieces().size() >= most_pieces;
    const auto is_within = [&](double share) { return now.errors[v] <= share * all.magnitude; };
    const std::string trouble = fmt::format(
        "{}the error does not fall near {:.6g}: the integral may diverge, or the integrand is "
        "singular, oscillating or "
        "noisy there, as a float is; if the point is inside, integrate up to it and on from it",
        p_->label_of(v), line_.place_of(all.worst));
    if (!is_within(p_->has_tolerance() ? believable_error : acceptable_error)) {
      now.doubts.push_back(
          is_stuck ? trouble
                   : p_->label_of(v) + "the samples ran out before the error was small: take more");
      if (is_stuck) now.obstacle = "more samples would not help";
    } else if (is_stuck && !is_within(acceptable_error)) {
      now.obstacle = trouble;
    } else if (is_stuck && now.obstacle.empty()) {
      now.obstacle = rounding_obstacle;
    }
  }

  // In rising order. The tolerance has no say, so a tighter one takes the same steps and more.
  [[nodiscard]] std::vector<std::size_t> choose(index_t room) const {
    std::vector<double> urgency(line_.pieces().size());
    for (std::size_t v = 0; v < p_->values; ++v) {
      const survey all = line_.survey_of(v);
      if (!(all.removable_error > all.lasting_error)) continue;
      const double largest = std::ranges::max(all.removable);
      for (std::size_t k = 0; k < line_.pieces().size(); ++k) {
        urgency[k] = std::max(urgency[k], all.removable[k] / largest);
      }
    }
    std::vector<std::size_t> chosen;
    for (std::size_t k = 0; k < line_.pieces().size(); ++k) {
      if (urgency[k] >= 0.25) chosen.push_back(k);
    }
    std::ranges::sort(chosen, {}, [&](std::size_t k) { return std::pair(-urgency[k], k); });
    chosen.resize(std::min({chosen.size(), most_halvings, most_pieces - line_.pieces().size(),
                            static_cast<std::size_t>(std::max<index_t>(room, 0))}));
    std::ranges::sort(chosen);
    return chosen;
  }

  const problem* p_;
  index_t samples_ = 0;
  partition line_;
};

}  // namespace

std::unique_ptr<estimator> make_adaptive(const problem& p) { return std::make_unique<adaptive>(p); }

}  // namespace tally::detail
