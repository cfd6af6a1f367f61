// The exact sum of one block's terms, for each kind of term.
//
// Every kind is used alike. The whole block constructs it and synchronizes. Each thread then adds
// up to `interval` terms between calls of drain(), which the whole block makes. After finish() and
// a barrier, `storage::sum` holds the total, except for its `terms` and `load` words.
#pragma once

#include <tally/detail/exact/digit_sums.hpp>
#include <tally/detail/exact/digit_table.cuh>
#include <tally/detail/exact/error_free.hpp>
#include <tally/detail/exact/window.cuh>
#include <tally/exact.hpp>

namespace tally::detail {

// For sums that need no drain. It keeps a round's offsets within 32 bits.
inline constexpr int longest_interval = 1024;

TALLY_DETAIL_DEVICE int upper_word(double x) { return __double2hiint(x); }
TALLY_DETAIL_DEVICE int upper_word(float x) { return __float_as_int(x); }

// Adds every term to the table: the same speed for any data, and enough to keep up with memory.
template <class Sum, real T, int Columns>
class table_sum {
 public:
  using table = digit_table<Sum, T, Columns>;
  using storage = typename table::storage;

  static constexpr int interval = lesser(+table::capacity, +longest_interval);

  TALLY_DETAIL_DEVICE explicit table_sum(storage& shared) : table_(shared) {}

  template <int Count>
  TALLY_DETAIL_DEVICE void add(const T (&terms)[Count]) {
    std::uint32_t widest = 0;  // of the upper words, with their signs shifted out
    TALLY_DETAIL_UNROLL
    for (const T x : terms) {
      table_.add(x);
      signs_ &= upper_word(x);
      widest = max(widest, 2U * static_cast<std::uint32_t>(upper_word(x)));
    }
    if (widest >= 2U * special_word) {
      TALLY_DETAIL_UNROLL
      for (const T x : terms) note_if_special(x);
    }
  }

  TALLY_DETAIL_DEVICE void drain() { table_.drain(); }

  TALLY_DETAIL_DEVICE void finish() {
    table_.finish();
    if (__syncthreads_or(signs_ >= 0 ? 1 : 0) != 0 && threadIdx.x == 0) {
      table_.sum().word[long_sum<Sum>::not_negative_zeros] = 1;
    }
  }

 protected:
  static constexpr int special_word = ieee<T>::infinity >> (8 * sizeof(T) - 32);

  TALLY_DETAIL_DEVICE bool note_if_special(T x) {
    const bool special = (upper_word(x) & special_word) == special_word;
    if (special) note_special(table_.sum(), x);
    return special;
  }

  table table_;
  int signs_ = -1;  // negative while every term may have been -0

 private:
  __device__ __attribute__((noinline)) static void note_special(long_sum<Sum>& sum, T x) {
    const decoded parts = decode(x);
    std::int64_t& counter =
        sum.word[long_sum<Sum>::special_counter(parts.is_nan(), parts.negative)];
    atomicExch(reinterpret_cast<unsigned long long*>(&counter), 1);
  }
};

// Adds doubles, or exact products, in registers, and sends only the misses to the table. That
// takes a quarter of the instructions, which matters when the terms are computed.
template <class Term, int Columns>
class window_sum : public table_sum<sum_t<Term>, double, Columns> {
  using base = table_sum<sum_t<Term>, double, Columns>;
  using layout = long_sum<sum_t<Term>>;
  // A product of doubles is its rounded value and its error, which lie 53 binades apart.
  static constexpr int parts = std::is_same_v<Term, product<double>> ? 2 : 1;

 public:
  static constexpr int interval = window::capacity;

  using base::base;

  template <int Count>
  TALLY_DETAIL_DEVICE void add(const Term (&terms)[Count]) {
    double part[parts][Count];
    TALLY_DETAIL_UNROLL
    for (int k = 0; k < Count; ++k) split(terms[k], part[0][k], part[parts - 1][k]);
    TALLY_DETAIL_UNROLL
    for (int p = 0; p < parts; ++p) add_parts(windows_[p], part[p]);
  }

  TALLY_DETAIL_DEVICE void drain() {
    TALLY_DETAIL_UNROLL
    for (window& w : windows_) {
      if (!w.empty()) w.spill(this->table_);
    }
  }

  TALLY_DETAIL_DEVICE void finish() {
    drain();
    base::finish();
  }

 private:
  TALLY_DETAIL_DEVICE void split(double x, double& value, double& /*error*/) { value = x; }

  TALLY_DETAIL_DEVICE void split(product<float> x, double& value, double& /*error*/) {
    value = exact_product(x.a, x.b);
  }

  TALLY_DETAIL_DEVICE void split(product<double> x, double& value, double& error) {
    if (split_product(x.a, x.b, value, error)) return;
    add_out_of_range(this->table_.sum(), x.a, x.b);
    this->signs_ = 0;
    value = -0.0;
  }

  __device__ __attribute__((noinline)) static void add_out_of_range(layout& sum, double a,
                                                                    double b) {
    atomic_add(sum, layout::product_digits(decode(a), decode(b)));
  }

  template <int Count>
  TALLY_DETAIL_DEVICE void add_parts(window& w, const double (&values)[Count]) {
    bool all_held = true;
    TALLY_DETAIL_UNROLL
    for (const double x : values) all_held &= w.holds(x);
    if (all_held) {
      TALLY_DETAIL_UNROLL
      for (const double x : values) w.add_held(x);
    } else {
      TALLY_DETAIL_UNROLL
      for (const double x : values) add_any(w, x);
    }
  }

  TALLY_DETAIL_DEVICE void add_any(window& w, double x) {
    if (w.should_move_to(x)) {
      if (!w.empty()) w.spill(this->table_);
      w.move_to(x);
      this->signs_ = 0;
    }
    if (w.holds(x)) {
      w.add_held(x);
      return;
    }
    this->signs_ &= upper_word(x);
    if (bit_cast<std::uint64_t>(x) << 1 == 0 || this->note_if_special(x)) return;
    this->table_.add_checked(x);
  }

  window windows_[parts];
};

// Adds integers, or their products, digit by digit in registers. A launch has too few terms to
// overflow them.
template <class Term>
class integer_sum {
 public:
  struct storage {
    long_sum<sum_t<Term>> sum;
  };

  static constexpr int interval = longest_interval;

  TALLY_DETAIL_DEVICE explicit integer_sum(storage& shared) : sum_(&shared.sum) {
    clear_together(shared.sum);
  }

  template <int Count>
  TALLY_DETAIL_DEVICE void add(const Term (&terms)[Count]) {
    TALLY_DETAIL_UNROLL
    for (const Term x : terms) digits_.add(x);
  }

  TALLY_DETAIL_DEVICE void drain() {}

  TALLY_DETAIL_DEVICE void finish() {
    const auto add = [](std::int64_t a, std::int64_t b) { return a + b; };
    TALLY_DETAIL_UNROLL
    for (int k = 0; k < digit_sums<Term>::count; ++k) {
      const std::int64_t total = join_over_warp(digits_.sum[k], add);
      if (threadIdx.x % warp_lanes == 0) atomic_add(sum_->word[k], total);
    }
  }

 private:
  long_sum<sum_t<Term>>* sum_;
  digit_sums<Term> digits_;
};

// `Streamed` terms come straight from an array, with no work of their own to hide.
template <class Term, int Columns, bool Streamed>
TALLY_DETAIL_HOST_DEVICE auto choose_block_sum() {
  if constexpr (integer<sum_t<Term>>) {
    return std::type_identity<integer_sum<Term>>{};
  } else if constexpr (std::is_same_v<Term, float> || (std::is_same_v<Term, double> && Streamed)) {
    return std::type_identity<table_sum<Term, Term, Columns>>{};
  } else {
    return std::type_identity<window_sum<Term, Columns>>{};
  }
}

template <class Term, int Columns, bool Streamed>
using block_sum_for = typename decltype(choose_block_sum<Term, Columns, Streamed>())::type;

}  // namespace tally::detail
