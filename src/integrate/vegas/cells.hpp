// The adaptive strata of VEGAS+ (Lepage, 2021): cells whose terms vary more get more pairs.
#pragma once

#include <span>

#include "integrate/archive.hpp"

namespace tally::detail {

// The cap on VEGAS's memory. More would cost a GPU more to copy than they gain.
inline constexpr int most_cell_bits = 14;

struct cell_layout {
  int bits = 0;
  std::vector<std::uint64_t> starts;  // as task::cell_starts
};

class cell_importance {
 public:
  // Every cell gets a pair at least.
  [[nodiscard]] cell_layout share_out(index_t pairs, int dimensions) const;
  // `weights` are the variances that the cells added.
  void learn(const cell_layout& used, std::span<const std::uint64_t> weights);

  void transfer(archive& file);

 private:
  std::vector<double> importance_ = {1};
};

}  // namespace tally::detail
