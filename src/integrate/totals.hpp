// What some pairs of a pass add up to, in the words of a totals_layout.
#pragma once

#include <optional>
#include <span>
#include <tally/detail/integrate/task.hpp>

#include "integrate/archive.hpp"

namespace tally::detail {

class pass_totals {
 public:
  pass_totals() = default;
  pass_totals(totals_layout layout, const task& pass);

  [[nodiscard]] totals_layout layout() const { return layout_; }
  [[nodiscard]] std::span<std::uint64_t> words() { return words_; }
  [[nodiscard]] std::span<const std::uint64_t> words() const { return words_; }
  [[nodiscard]] bool has_shape_of(const pass_totals& other) const;

  void merge(std::span<const std::uint64_t> other);
  void add_to_sum(int which, long_sum<double> more);

  [[nodiscard]] std::optional<index_t> first_bad() const;
  [[nodiscard]] double largest_difference(int value) const;
  [[nodiscard]] long_sum<double> sum(int which) const;
  [[nodiscard]] std::span<const std::uint64_t> bin_weights() const;
  [[nodiscard]] std::span<const std::uint64_t> cell_weights() const;

  void transfer(archive& file);

 private:
  [[nodiscard]] std::span<std::uint64_t> limbs(int which);
  void carry();

  totals_layout layout_{};
  std::vector<std::uint64_t> words_;
};

// `sum / count`, also where the sum itself is out of a double's range.
double mean_of(const long_sum<double>& sum, index_t count);

}  // namespace tally::detail
