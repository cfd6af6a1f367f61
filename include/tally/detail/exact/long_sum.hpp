// The long accumulator: a fixed-point number that holds any sum of terms or products.
#pragma once

#include <tally/detail/core/bits.hpp>

namespace tally::detail {

template <class Term>
struct sum_of {
  static_assert(number<Term>,
                "tally sums float, double, integers of up to 64 bits, and tally::product of them");
  static constexpr bool is_signed = std::is_signed_v<Term> || std::is_same_v<Term, bool>;
  using type = std::conditional_t<real<Term>, Term,
                                  std::conditional_t<is_signed, std::int64_t, std::uint64_t>>;
};

template <integer T>
TALLY_DETAIL_INLINE typename sum_of<T>::type widen(T x) {
  return x;
}

// A number as (-1)^negative * magnitude * 2^exponent. It is decoded with integer operations, which
// no compiler flag or floating-point mode can change.
struct decoded {
  std::uint64_t magnitude = 0;
  int exponent = 0;
  bool negative = false;
  bool special = false;  // infinity if the magnitude is zero, else NaN

  [[nodiscard]] TALLY_DETAIL_INLINE bool is_nan() const { return special && magnitude != 0; }
  [[nodiscard]] TALLY_DETAIL_INLINE bool is_zero() const { return !special && magnitude == 0; }
};

template <real T>
TALLY_DETAIL_INLINE decoded decode(T x) {
  using format = ieee<T>;
  const auto bits = bit_cast<typename format::bits>(x);
  const auto field = static_cast<int>((bits & ~format::sign_bit) >> format::fraction_bits);
  const bool special = field == format::special_field;
  const auto implicit = field == 0 || special ? 0 : format::implicit_bit;
  return {(bits & format::fraction_mask) | implicit, format::least_exponent + greater(field, 1) - 1,
          (bits & format::sign_bit) != 0, special};
}

template <integer T>
TALLY_DETAIL_INLINE decoded decode(T x) {
  const auto bits = static_cast<std::uint64_t>(widen(x));
  const bool negative = std::is_signed_v<T> && (bits >> 63) != 0;
  return {negative ? 0 - bits : bits, 0, negative, false};
}

// From this exponent field up, the error of a rounded product of doubles is itself a double.
inline constexpr int least_field_with_exact_error = 55;

inline constexpr int digit_bits = 32;
inline constexpr std::int64_t digit_mask = (std::int64_t{1} << digit_bits) - 1;

// A number cut at limb boundaries: digit[k] belongs in limb first + k.
template <int Count>
struct digits {
  int first;
  std::int64_t digit[Count];
};

// Cuts `magnitude * 2^position`, for a magnitude of 64 or 128 bits and a position from zero up.
template <class Magnitude>
TALLY_DETAIL_INLINE auto cut_into_digits(Magnitude magnitude, int position, bool negative) {
  constexpr int count = sizeof(Magnitude) * 8 / digit_bits + 1;
  const int shift = position % digit_bits;
  const std::int64_t sign = negative ? -1 : 0;
  digits<count> result{position / digit_bits, {}};
  Magnitude rest = magnitude << shift;
  TALLY_DETAIL_UNROLL
  for (int k = 0; k < count; ++k) {
    result.digit[k] = ((static_cast<std::int64_t>(rest) & digit_mask) ^ sign) - sign;
    rest = k == 0 ? magnitude >> (digit_bits - shift) : rest >> digit_bits;
  }
  return result;
}

// From under the least product up to 2^63 times the greatest. The units are 2^-1075 times a power
// of 2^32, so that a double's exponent field is its position in a limb.
struct fixed_point {
  int unit_exponent;
  int limb_count;
};

template <class T>
inline constexpr fixed_point fixed_point_for{0, 6};
template <>
inline constexpr fixed_point fixed_point_for<float>{-307, 21};
template <>
inline constexpr fixed_point fixed_point_for<double>{-2163, 134};

// Limb k counts units of 2^(unit_exponent + 32 k). Limbs have 64 bits and take digits of 32, so
// carries can wait. Every word is additive: two sums merge word by word, in any order, which is
// also how atomics merge them. All zeros is the empty sum.
template <class T>
struct long_sum {
  using layout = long_sum;
  static constexpr int unit_exponent = fixed_point_for<T>.unit_exponent;
  static constexpr int limb_count = fixed_point_for<T>.limb_count;

  // Counters follow the limbs. Of all but `load`, only whether they are zero matters.
  static constexpr int nans = limb_count;
  static constexpr int positive_infinities = limb_count + 1;
  static constexpr int negative_infinities = limb_count + 2;
  static constexpr int terms = limb_count + 3;
  // Set if a term had no minus sign, and never for -0. A zero sum without it has only -0 terms.
  static constexpr int not_negative_zeros = limb_count + 4;
  // No word exceeds load * 2^32 in magnitude, so the load must stay under 2^31.
  static constexpr int load = limb_count + 5;
  static constexpr int word_count = limb_count + 6;
  // Leaves room to merge with a GPU launch's result, whose load is just over 2^30.
  static constexpr std::int64_t max_load = std::int64_t{1} << 29;

  std::int64_t word[word_count];

  // Turns a term into calls of `sink.raise(counter)` and `sink.add_digits(digits)`. A long sum is
  // such a sink, and so is each other way of changing one. The term is a multiple of the unit.
  template <class Sink>
  TALLY_DETAIL_INLINE static void enter(const decoded& x, Sink& sink) {
    enter_sign(x.negative, sink);
    if (x.special) {
      sink.raise(special_counter(x.is_nan(), x.negative));
    } else if (x.magnitude != 0) {
      sink.add_digits(digits_of(x));
    }
  }

  template <class Sink>
  TALLY_DETAIL_INLINE static void enter_product(const decoded& x, const decoded& y, Sink& sink) {
    const bool negative = x.negative != y.negative;
    enter_sign(negative, sink);
    if (x.special || y.special) {
      sink.raise(special_counter(x.is_nan() || y.is_nan() || x.is_zero() || y.is_zero(), negative));
    } else {
      sink.add_digits(product_digits(x, y));
    }
  }

  template <class Sink>
  TALLY_DETAIL_INLINE static void enter_sign(bool may_be_negative_zero, Sink& sink) {
    sink.raise(terms);
    if (!may_be_negative_zero) sink.raise(not_negative_zeros);
  }

  // Adds a partial sum, whose terms the caller notes. It is finite, and a multiple of the unit.
  TALLY_DETAIL_INLINE void add_partial(const decoded& x) {
    if (x.magnitude != 0) add_digits(digits_of(x));
  }

  TALLY_DETAIL_INLINE void raise(int counter) { word[counter] = 1; }

  TALLY_DETAIL_INLINE void note_term(bool may_be_negative_zero) {
    enter_sign(may_be_negative_zero, *this);
  }

  TALLY_DETAIL_INLINE void note_special(const decoded& x) {
    raise(special_counter(x.is_nan(), x.negative));
  }

  TALLY_DETAIL_HOST_DEVICE void merge(const long_sum& other) {
    for (int k = 0; k < word_count; ++k) word[k] += other.word[k];
    add_load(1);
  }

  // Counts digits that were added to the limbs, and carries before any limb can overflow.
  TALLY_DETAIL_INLINE void add_load(std::int64_t count) {
    word[load] += count;
    if (word[load] >= max_load) normalize();
  }

  // Brings every limb but the top one, which keeps the sign, into [0, 2^32).
  TALLY_DETAIL_HOST_DEVICE void normalize() {
    for (int k = 0; k + 1 < limb_count; ++k) {
      word[k + 1] += word[k] >> digit_bits;
      word[k] &= digit_mask;
    }
    for (int k = limb_count; k < load; ++k) word[k] = word[k] != 0 ? 1 : 0;
    word[load] = 1;
  }

  TALLY_DETAIL_INLINE static int special_counter(bool is_nan, bool negative) {
    if (is_nan) return nans;
    return negative ? negative_infinities : positive_infinities;
  }

  TALLY_DETAIL_INLINE static digits<3> digits_of(const decoded& x) {
    const int position = x.exponent - unit_exponent;
    // NOLINTNEXTLINE(clang-analyzer-core.BitwiseShift): a multiple of the unit has that many zeros
    return cut_into_digits(x.magnitude >> greater(-position, 0), greater(position, 0), x.negative);
  }

  TALLY_DETAIL_INLINE static digits<5> product_digits(const decoded& x, const decoded& y) {
    return cut_into_digits(uint128{x.magnitude} * y.magnitude,
                           x.exponent + y.exponent - unit_exponent, x.negative != y.negative);
  }

  template <int Count>
  TALLY_DETAIL_INLINE void add_digits(const digits<Count>& cut) {
    TALLY_DETAIL_UNROLL
    for (int k = 0; k < Count; ++k) word[cut.first + k] += cut.digit[k];
    add_load(1);
  }
};

}  // namespace tally::detail
