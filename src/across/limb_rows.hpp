// Many unrounded sums on the host, in the form that PEs exchange.
//
// A row holds one word of every long sum. Most data reaches only a few words, and only their rows
// are kept or sent.
#pragma once

#include <tally/detail/exact/ranged_sum.hpp>
#include <tally/team.hpp>

namespace tally::detail {

// Sums are merged this many at a time, which bounds their memory at 18 MB. It is the same on all
// PEs.
inline constexpr index_t window_size = 16384;

class limb_rows {
 public:
  template <class Sum>
  static limb_rows empty(index_t count) {
    return {count, long_sum<Sum>::limb_count, long_sum<Sum>::load};
  }

  [[nodiscard]] index_t count() const { return count_; }
  [[nodiscard]] int words() const { return static_cast<int>(rows_.size()); }

  // Null if that word is zero in every sum.
  [[nodiscard]] const std::int64_t* find(int word) const;
  // To add to. Call carry() before a word can near 2^63.
  [[nodiscard]] std::int64_t* row(int word);

  // Brings every limb but the top one within 2^31 of zero, and drops the rows of zeros.
  void carry();

  // Takes out sums that these hold. Counters stay, since counting them twice does no harm.
  void subtract(const limb_rows& other);

  // Adds in those of the other PEs.
  void merge(collective& call);

  // The words that have rows, for enter_into.
  [[nodiscard]] std::vector<int> used() const;

  template <class Sum>
  void enter_into(ranged_sum<Sum>& sum, index_t which, const std::vector<int>& used) const {
    for (const int word : used) {
      const std::int64_t value = find_used(word)[which];
      if (value == 0) continue;
      if (word < limbs_) {
        sum.add_digits(digits<1>{word, {value}});
      } else {
        sum.raise(word);
      }
    }
  }

 private:
  limb_rows(index_t count, int limbs, int words)
      : count_(count), limbs_(limbs), rows_(static_cast<std::size_t>(words)) {}

  [[nodiscard]] const std::int64_t* find_used(int word) const {
    return rows_[static_cast<std::size_t>(word)].data();
  }
  [[nodiscard]] byte_string packed() const;
  void add_packed(byte_view data);

  index_t count_;
  int limbs_;
  std::vector<std::vector<std::int64_t>> rows_;
};

// Throws on every PE unless they all have `size` of `what`.
void require_one_size(collective& call, index_t size, const char* name, const char* what);

}  // namespace tally::detail
