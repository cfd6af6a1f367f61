// One thread's share of a tally_bins: the terms that wait, and the pages that its terms have named.
#pragma once

#include <tally.h>

#include "c_interface/page.hpp"

namespace tally::detail::c_interface {

// The alignment keeps two threads' writers out of one cache line.
class alignas(64) bin_writer : public tally_bins_writer {
 public:
  bin_writer(tally_bins& owner, index_t bins);

  [[nodiscard]] tally_bins& owner() const { return *owner_; }

  // Moves the first `count` waiting terms to their pages. Throws for a bin out of range.
  void flush(std::size_t count);
  void flush() { flush(detail_waiting); }
  void clear();

  // Null if no term has named a bin of that page.
  [[nodiscard]] const page* page_at(std::size_t number) const { return pages_[number].get(); }

 private:
  // A negative bin becomes one that is too great.
  [[nodiscard]] std::uint64_t bin_at(std::size_t k) const {
    return static_cast<std::uint64_t>(detail_bins[k]);
  }

  // Null for a bin that is out of range, or has no page yet.
  [[nodiscard]] cell* find(std::uint64_t bin) const {
    if (bin >= bins_) return nullptr;
    page* const home = pages_[bin / page::size].get();
    return home == nullptr ? nullptr : &home->cells[bin % page::size];
  }

  [[nodiscard]] bool jumps_about() const;
  void prefetch_cells() const;
  std::size_t add_pairs(std::size_t k);
  void add_one(std::size_t k);

  tally_bins* owner_;
  std::uint64_t bins_;
  std::vector<std::unique_ptr<page>> pages_;
};

inline std::size_t pages_for(index_t bins) {
  return (static_cast<std::size_t>(bins) + page::size - 1) / page::size;
}

}  // namespace tally::detail::c_interface
