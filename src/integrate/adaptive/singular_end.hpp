// Extrapolates at an end that doubles are too coarse to resolve, as for 1 / sqrt(1 - x) at 1.
#pragma once

#include <optional>
#include <span>

namespace tally::detail {

// One halving of the piece at the end.
struct end_level {
  double before;       // the rule's value over that piece
  double inner;        // the present value over the half that is away from the end,
  double inner_error;  // and its error
};

struct end_estimate {
  std::size_t level;  // it replaces everything inside the piece that this level halved
  double value;
  double error;
};

// `last` and `last_error` are of the piece that is at the end now. The result, if any, has a
// smaller error than the pieces that it replaces, and agrees with all that they saw.
std::optional<end_estimate> extrapolate_end(std::span<const end_level> levels, double last,
                                            double last_error);

}  // namespace tally::detail
