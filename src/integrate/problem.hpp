// An integrand with its box and options, checked.
#pragma once

#include <span>
#include <tally/integrate.hpp>

namespace tally::detail {

struct problem {
  // Throws for limits or options that cannot work.
  problem(const integrand& function, const std::vector<axis_limits>& given_limits,
          const integration_options& given_options);

  // A pass over the box, with whatever its kind needs left to fill in.
  [[nodiscard]] task task_for(sampler kind, index_t step) const;
  // The inverse of an axis's map.
  [[nodiscard]] double unit_coordinate(std::size_t axis, double x) const;
  [[nodiscard]] bool has_tolerance() const { return options->rtol > 0 || options->atol > 0; }
  // The most samples for one trial.
  [[nodiscard]] index_t budget() const;
  // "value 2: ", or nothing if there is only one.
  [[nodiscard]] std::string label_of(std::size_t value) const;

  // `values` are the integrand's at `x`, where a term was not finite.
  [[noreturn]] void throw_not_finite(std::span<const double> x,
                                     std::span<const double> values_there) const;

  const integrand* f;
  const integration_options* options;
  std::size_t dimensions;
  std::size_t values;
  std::vector<axis_limits> limits;  // in rising order
  std::vector<axis_map> axes;
  double volume = 1;  // negative if the limits change the sign, and zero if two are equal
};

[[noreturn]] void refuse(const std::string& why);

}  // namespace tally::detail
