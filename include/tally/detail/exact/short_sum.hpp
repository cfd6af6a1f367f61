// An exact sum that lives in registers, and is cheap to start and to round.
//
// Whatever it cannot hold, it hands to `spill`: the true sum is always what it holds plus what it
// has spilled. Most sums spill nothing, and most others too little to change the rounding.
#pragma once

#include <tally/detail/exact/digit_sums.hpp>
#include <tally/detail/exact/error_free.hpp>

namespace tally::detail {

// A result that stands only if it is `settled`.
template <class Sum>
struct attempt {
  rounded<Sum> total;
  bool settled;
};

// What is known of all that was spilled, without keeping it.
struct doubt {
  double rough_sum = 0;
  double bound = 0;  // the sum of the magnitudes

  TALLY_DETAIL_INLINE void operator()(double x) { merge({x, __builtin_fabs(x)}); }

  template <class Term>
  TALLY_DETAIL_INLINE void operator()(const Term& /*x*/) {
    bound = bit_cast<double>(+ieee<double>::infinity);
  }

  TALLY_DETAIL_INLINE void merge(const doubt& other) {
    rough_sum += other.rough_sum;
    bound += other.bound;
  }

  // Twice as far as the rough sum of that many parts can be from the true one.
  static constexpr index_t most_parts = index_t{1} << 32;
  [[nodiscard]] TALLY_DETAIL_INLINE double margin() const { return bound * 0x1p-20; }
};

// The term that changes no sum.
template <class Term>
TALLY_DETAIL_INLINE Term neutral_term() {
  if constexpr (number<Term>) {
    return static_cast<Term>(-0.0);
  } else {
    return {neutral_term<decltype(Term::a)>(), 1};
  }
}

template <class Sum>
struct short_sum;

template <class Sum, class Term>
TALLY_DETAIL_INLINE bool adds_without_spill(short_sum<Sum>& sum, const Term& term) {
  doubt spilled;
  sum.add(term, spilled);
  return spilled.bound == 0;
}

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

  // Adds a term, and returns whether that was exact. If not, the sum means nothing. With no branch
  // in them, the additions of several terms overlap.
  template <real Term>
  TALLY_DETAIL_INLINE bool try_add(Term term) {
    const with_error upper = two_sum(high, widen(term));
    high = upper.value;
    return try_add_low(upper.error);
  }

  TALLY_DETAIL_INLINE bool try_add(const short_sum& other) {
    const bool exact = try_add(other.high);
    return try_add_low(other.low) && exact;
  }

  template <class Term>
    requires(!real<Term>)
  TALLY_DETAIL_INLINE bool try_add(const Term& term) {
    return adds_without_spill(*this, term);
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
    if (spilled.bound == 0) return {{round_pair(high, low == 0 ? -0.0 : low)}, true};
    // What is added to `lead.value` must be far smaller, for its rounding to odd to be harmless.
    const with_error lead = two_sum(high, low);
    const auto end = [&](double margin) {
      return round_pair(lead.value, odd_sum(lead.error, rounded_sum(spilled.rough_sum, margin)));
    };
    const Sum above = end(spilled.margin());
    const Sum below = end(-spilled.margin());
    using bits = typename ieee<Sum>::bits;
    return {{above},
            is_finite(lead.error) && spilled.bound < __builtin_fabs(lead.value) * 0x1p-20 &&
                bit_cast<bits>(above) == bit_cast<bits>(below)};
  }

  TALLY_DETAIL_INLINE static Sum round_pair(double a, double b) {
    if constexpr (std::is_same_v<Sum, double>) {
      return rounded_sum(a, b);
    } else {
      return narrow(odd_sum(a, b));
    }
  }

 private:
  // Subtracting the greater part is always exact, and then gives the other only if the sum was.
  TALLY_DETAIL_INLINE bool try_add_low(double x) {
    const double before = low;
    low = rounded_sum(before, x);
    const bool gives_x = rounded_sum(low, -before) == x;
    return rounded_sum(low, -x) == before && gives_x;
  }
};

// It holds 2^62 terms of 64 bits, and spills only the products that are wider.
template <integer Sum>
struct short_sum<Sum> {
  int128 total = 0;

  template <integer Term, class Spill>
  TALLY_DETAIL_INLINE void add(Term term, Spill& /*spill*/) {
    total += widen(term);
  }

  template <integer Factor, class Spill>
  TALLY_DETAIL_INLINE void add(product<Factor> term, Spill& spill) {
    const auto exact = widen(term);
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

  template <class Term>
  TALLY_DETAIL_INLINE bool try_add(const Term& term) {
    return adds_without_spill(*this, term);
  }

  template <class Sink>
  TALLY_DETAIL_INLINE void enter_into(Sink& sink) const {
    sink.add_digits(
        cut_into_digits(static_cast<uint128>(total < 0 ? -total : total), 0, total < 0));
  }

  [[nodiscard]] TALLY_DETAIL_INLINE attempt<Sum> settle(doubt spilled) const {
    return {narrow_total<Sum>(total), spilled.bound == 0};
  }
};

}  // namespace tally::detail
