// Sobol points, in replicates that each have their own linear scramble and digital shift.
#include <boost/random/sobol.hpp>
#include <cmath>
#include <numbers>
#include <tally/exact.hpp>
#include <tally/random.hpp>

#include "integrate/estimator.hpp"

namespace tally::detail {
namespace {

// With fewer the error is itself too uncertain, and with more each has too few points.
constexpr index_t least_replicates = 16;
// Few, so that the error has some history before a run can end.
constexpr index_t first_points = 32;

// [bit][axis], from Joe and Kuo's numbers. Boost counts in Gray code and leaves out the origin, so
// its point 2^(b+1) - 2 is the direction of bit b.
const std::vector<std::uint64_t>& plain_directions() {
  static const std::vector<std::uint64_t> all = [] {
    std::vector<std::uint64_t> directions;
    boost::random::sobol points(most_dimensions);
    for (int bit = 0; bit < sobol_bits; ++bit) {
      points.seed((std::uint64_t{2} << bit) - 2);
      for (int axis = 0; axis < most_dimensions; ++axis) directions.push_back(points());
    }
    return directions;
  }();
  return all;
}

// Each digit of a coordinate flips a random choice of the digits after it (Matousek, 1998).
// Directions from `bits` on are not needed, and stay zero.
std::vector<std::uint64_t> scrambled_directions(const problem& p, index_t step, int bits) {
  std::vector<std::uint64_t> rows((sobol_bits + 1) * p.dimensions);
  for (std::size_t axis = 0; axis < p.dimensions; ++axis) {
    rng random(p.options->seed, static_cast<index_t>(axis), step);
    rows[axis] = random.bits<std::uint64_t>();
    std::uint64_t flips[sobol_bits];
    for (std::size_t bit = 0; bit < static_cast<std::size_t>(bits); ++bit) {
      flips[bit] = (random.bits<std::uint64_t>() | std::uint64_t{1} << 63) >> bit;
      std::uint64_t& row = rows[(bit + 1) * p.dimensions + axis];
      // The direction of a bit has no digit after that bit's own.
      for (std::uint64_t rest = plain_directions()[bit * most_dimensions + axis]; rest != 0;
           rest &= rest - 1) {
        row ^= flips[63 - std::countr_zero(rest)];
      }
    }
  }
  return rows;
}

class sobol final : public estimator {
 public:
  explicit sobol(const problem& p) : p_(&p), scatters_(p.values), errors_(p.values) {}

  // Only a power of two of points is balanced, so a budget chooses the number of replicates.
  bool advance(engine& sampling, const plan& goal) override {
    index_t replicates = replicates_;
    index_t points = 2 * points_;
    if (points_ == 0) {
      require_samples(goal, 2 * least_replicates, "sobol");
      const auto most = static_cast<index_t>(
          std::bit_floor(static_cast<std::uint64_t>(goal.budget / least_replicates)));
      replicates = goal.open_ended ? least_replicates : goal.budget / most;
      points = std::min(most, first_points);
    }
    if (points > goal.budget / replicates) return false;

    std::vector<long_sum<double>> sums = sums_;
    std::vector<scatter> scatters = scatters_;
    sums.resize(static_cast<std::size_t>(replicates) * p_->values);
    auto sum = sums.begin();
    for (index_t replicate = 0; replicate < replicates; ++replicate) {
      task pass = p_->task_for(sampler::sobol, step_of(goal, replicate));
      const std::vector<std::uint64_t> directions = scrambled_directions(
          *p_, pass.step, std::countr_zero(static_cast<std::uint64_t>(points)));
      pass.directions = directions.data();
      const pass_result result = sampling.sample(pass, {points_ / 2, points / 2});
      for (std::size_t v = 0; v < p_->values; ++v) {
        sum++->merge(result.sum(v));
        scatters[v].add(result.scatters[v]);
      }
    }
    replicates_ = replicates;
    points_ = points;
    sums_ = std::move(sums);
    scatters_ = std::move(scatters);
    for (std::size_t v = 0; v < p_->values; ++v) errors_[v] = next_error(v);
    return true;
  }

  [[nodiscard]] estimate assess() const override {
    estimate now(p_->values);
    now.samples = points_ * replicates_;
    now.ready = points_ > 0;
    for (std::size_t v = 0; v < p_->values && now.ready; ++v) {
      now.values[v] = mean_of_all(v) * p_->volume;
      now.errors[v] =
          std::max(errors_[v], scatters_[v].rounding(now.samples)) * std::abs(p_->volume);
      now.judge(*p_, v, scatters_[v], "take more samples, or use vegas");
    }
    return now;
  }

  void transfer(archive& file) override {
    file(replicates_, points_, sums_, scatters_, errors_);
    file.require(replicates_ >= least_replicates && replicates_ < 2 * least_replicates);
    file.require(points_ >= 0 && points_ <= most_samples / replicates_ && points_ != 1 &&
                 (points_ & (points_ - 1)) == 0 && scatters_.size() == p_->values &&
                 errors_.size() == p_->values);
    file.require(sums_.size() ==
                 (points_ > 0 ? static_cast<std::size_t>(replicates_) * p_->values : 0));
  }

 private:
  [[nodiscard]] double mean_of_all(std::size_t v) const {
    long_sum<double> all{};
    for (std::size_t k = v; k < sums_.size(); k += p_->values) all.merge(sums_[k]);
    return mean_of(all, points_ * replicates_);
  }

  [[nodiscard]] double error_of_replicates(std::size_t v) const {
    const double mean = mean_of_all(v);
    double deviation = 0;
    for (std::size_t k = v; k < sums_.size(); k += p_->values) {
      deviation = root_of_squares(deviation, mean_of(sums_[k], points_) - mean);
    }
    const auto degrees = static_cast<double>(replicates_ - 1);
    // Student's t over the normal quantile, so that two errors cover as much as they should.
    const double widening = 1 + 1.36 / degrees;
    return deviation / std::sqrt(degrees * (degrees + 1)) * widening;
  }

  // At a jump along an axis each replicate has one of two counts, and often all have the same. So
  // believe no error that falls faster than a smooth function's, nor an early one of zero.
  [[nodiscard]] double next_error(std::size_t v) const {
    constexpr index_t early_points = 1024;
    const index_t samples = points_ * replicates_;
    double error = error_of_replicates(v);
    if (points_ <= early_points && error <= scatters_[v].rounding(samples)) {
      error = scatters_[v].largest / static_cast<double>(samples);
    }
    return std::max(error, errors_[v] * std::numbers::sqrt2 / 4);
  }

  const problem* p_;
  index_t replicates_ = least_replicates;
  index_t points_ = 0;                  // in each
  std::vector<long_sum<double>> sums_;  // [replicate][value]
  std::vector<scatter> scatters_;
  std::vector<double> errors_;
};

}  // namespace

std::unique_ptr<estimator> make_sobol(const problem& p) { return std::make_unique<sobol>(p); }

}  // namespace tally::detail
