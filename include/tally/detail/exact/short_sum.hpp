// An exact sum that lives in registers, and is cheap to start and to round.
//
// Whatever it cannot hold, it hands to `spill`: the true sum is always what it holds plus what it
// has spilled. Most sums spill nothing, and most others too little to change the rounding.
#pragma once

#include <tally/detail/exact/error_free.hpp>
#include <tally/exact.hpp>

namespace tally::detail {

// A result that stands only if it is `settled`.
template <class Sum>
struct attempt {
  rounded<Sum> total;
  bool settled;
};

// A bound on the magnitude of all that was spilled, to within its own rounding errors.
struct doubt {
  double bound = 0;

  TALLY_DETAIL_INLINE void operator()(double x) { bound += __builtin_fabs(x); }

  template <class Term>
  TALLY_DETAIL_INLINE void operator()(const Term& /*x*/) {
    bound = bit_cast<double>(+ieee<double>::infinity);
  }
};

template <class Sum>
struct short_sum;

// `high` is the plain sum, and `low` the sum of its rounding errors. So 106 bits are exact.
template <real Sum>
struct short_sum<Sum> {
  double high = -0.0;  // it stays so while every term is
  double low = 0;

  template <number Term, class Spill>
  TALLY_DETAIL_INLINE void add(Term term, Spill& spill) {
    if constexpr (real<Term>) {
      const double x = widen(term);
      const with_error upper = two_sum(high, x);
      const with_error lower = two_sum(low, upper.error);
      if (lower.error != 0) {
        const bool finite = is_finite(lower.error);
        spill(finite ? lower.error : x);
        if (!finite) return;
      }
      high = upper.value;
      low = lower.value;
    } else if constexpr (holds_every<double, Term>) {
      add(static_cast<double>(term), spill);
    } else {
      spill(term);
    }
  }

  template <class Factor, class Spill>
  TALLY_DETAIL_INLINE void add(product<Factor> term, Spill& spill) {
    if constexpr (std::is_same_v<Factor, float>) {
      add(exact_product(term.a, term.b), spill);
    } else if constexpr (std::is_same_v<Factor, double>) {
      short_sum parts;
      if (split_product(term.a, term.b, parts.high, parts.low)) {
        add(parts, spill);
      } else {
        spill(term);
      }
    } else {
      spill(term);
    }
  }

  template <class Spill>
  TALLY_DETAIL_INLINE void add(const short_sum& other, Spill& spill) {
    add(other.high, spill);
    const with_error lower = two_sum(low, other.low);
    if (lower.error != 0) {
      const bool finite = is_finite(lower.error);
      spill(finite ? lower.error : other.low);
      if (!finite) return;
    }
    low = lower.value;
  }

  // It must have had a term.
  template <class Sink>
  TALLY_DETAIL_INLINE void enter_into(Sink& sink) const {
    enter(high, sink);
    if (low != 0) enter(low, sink);
  }

  // It must have had a term. Rounding is monotonic, so if both ends of the doubt round alike, the
  // true sum does too.
  [[nodiscard]] TALLY_DETAIL_INLINE attempt<Sum> settle(doubt spilled) const {
    if (spilled.bound == 0) return {{round_with(low == 0 ? -0.0 : low)}, true};
    // Twice the bound covers its own errors, and the other part the rounding of `low + margin`.
    const double margin = 2 * spilled.bound + __builtin_fabs(low) * 0x1p-51;
    const Sum above = round_with(rounded_sum(low, margin));
    const Sum below = round_with(rounded_sum(low, -margin));
    using bits = typename ieee<Sum>::bits;
    return {{above}, margin < 0x1p1000 && bit_cast<bits>(above) == bit_cast<bits>(below)};
  }

 private:
  [[nodiscard]] TALLY_DETAIL_INLINE Sum round_with(double rest) const {
    if constexpr (std::is_same_v<Sum, double>) {
      return rounded_sum(high, rest);
    } else {
      // An inexact double moves to its odd neighbour, so that rounding again meets no false tie.
      const with_error sum = two_sum(high, rest);
      auto bits = bit_cast<std::uint64_t>(sum.value);
      if (sum.error != 0) bits = (bits - ((sum.error < 0) != (sum.value < 0) ? 1 : 0)) | 1;
      return narrow(bit_cast<double>(bits));
    }
  }
};

// It holds 2^62 terms of 64 bits, and spills only the products that are wider.
template <integer Sum>
struct short_sum<Sum> {
  int128 total = 0;

  template <integer Term, class Spill>
  TALLY_DETAIL_INLINE void add(Term term, Spill& /*spill*/) {
    total += static_cast<sum_t<Term>>(term);
  }

  template <integer Factor, class Spill>
  TALLY_DETAIL_INLINE void add(product<Factor> term, Spill& spill) {
    using wide = std::conditional_t<std::is_signed_v<sum_t<Factor>>, int128, uint128>;
    const wide exact = static_cast<wide>(term.a) * static_cast<wide>(term.b);
    const auto word = static_cast<sum_t<Factor>>(exact);
    if (word == exact) {
      total += word;
    } else {
      spill(term);
    }
  }

  template <class Spill>
  TALLY_DETAIL_INLINE void add(const short_sum& other, Spill& /*spill*/) {
    total += other.total;
  }

  template <class Sink>
  TALLY_DETAIL_INLINE void enter_into(Sink& sink) const {
    sink.add_digits(cut_into_digits(static_cast<uint128>(total < 0 ? -total : total), 0, total < 0));
  }

  [[nodiscard]] TALLY_DETAIL_INLINE attempt<Sum> settle(doubt spilled) const {
    return {narrow_total<Sum>(total), spilled.bound == 0};
  }
};

}  // namespace tally::detail
