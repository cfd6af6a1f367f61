// One writer's sums for a run of neighbouring bins.
#pragma once

#include <array>
#include <memory>
#include <tally/detail/exact/short_sum.hpp>
#include <tally/exact.hpp>
#include <utility>
#include <vector>

namespace tally::detail::c_interface {

// A bin's latest terms. With none, `low` is -0, which no addition leaves there.
using cell = short_sum<double>;
inline constexpr cell empty_cell{-0.0, -0.0};

inline bool has_terms(const cell& sum) {
  return bit_cast<std::uint64_t>(sum.low) != ieee<double>::sign_bit;
}

// What a cell held each time that a term did not fit. It is a list until that would be as large as
// a long accumulator, so memory is bounded both by the terms and by the bins.
class evictions {
 public:
  void add(const cell& held) {
    if (!merged_ && listed_.size() == longest_list) {
      merged_ = std::make_unique<long_sum<double>>();
      for (const cell& earlier : std::exchange(listed_, {})) earlier.enter_into(*merged_);
    }
    if (merged_) {
      held.enter_into(*merged_);
    } else {
      listed_.reserve(shortest_list);
      listed_.push_back(held);
    }
  }

  [[nodiscard]] const std::vector<cell>& listed() const { return listed_; }
  [[nodiscard]] const long_sum<double>* merged() const { return merged_.get(); }

 private:
  static constexpr std::size_t shortest_list = 4;  // growing a list costs more than its entries
  static constexpr std::size_t longest_list = 64;

  std::vector<cell> listed_;
  std::unique_ptr<long_sum<double>> merged_;
};

struct page {
  static constexpr std::size_t size = 512;

  page() { cells.fill(empty_cell); }

  // When a term does not fit, the cell starts again from it, which gives later terms all 106 bits.
  // A cell may so hold an infinity or a NaN, which the next term evicts.
  void add(std::size_t bin, double term) {
    cell sum = cells[bin];
    if (!sum.try_add(term)) {
      if (has_terms(cells[bin])) {
        if (!evicted) evicted = std::make_unique<std::array<evictions, size>>();
        (*evicted)[bin].add(cells[bin]);
      }
      sum = {term, 0};
    }
    cells[bin] = sum;
  }

  std::array<cell, size> cells;
  std::unique_ptr<std::array<evictions, size>> evicted;  // most pages never need them
};

}  // namespace tally::detail::c_interface
