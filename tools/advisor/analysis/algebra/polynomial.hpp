// Polynomials with integer coefficients over numbered symbols: `i*n + j` is one.
#pragma once

#include <array>
#include <optional>

#include "analysis/algebra/short_list.hpp"
#include "model/source.hpp"

namespace tally::advisor {

// A product of symbols, largest first, and then `none`.
using monomial = std::array<id, 4>;

int degree(const monomial& product);

struct term {
  monomial symbols{none, none, none, none};
  std::int64_t coefficient = 0;

  bool operator==(const term&) const = default;
};

// Arithmetic that would make one too large gives an invalid polynomial, which spreads as a NaN
// does.
class polynomial {
 public:
  polynomial() = default;
  explicit polynomial(std::int64_t constant);
  explicit polynomial(const term& only);
  static polynomial of(id symbol) { return polynomial(term{{symbol, none, none, none}, 1}); }

  [[nodiscard]] bool is_valid() const { return is_valid_; }
  [[nodiscard]] bool is_constant() const { return is_valid_ && terms_.empty(); }
  [[nodiscard]] std::int64_t constant() const { return constant_; }
  // In order, without the constant.
  [[nodiscard]] const short_list<term, 2>& terms() const { return terms_; }

  // Whether `test` holds for any of its symbols.
  [[nodiscard]] bool any_symbol(auto&& test) const {
    for (const term& t : terms_) {
      for (const id symbol : t.symbols) {
        if (symbol != none && test(symbol)) return true;
      }
    }
    return false;
  }
  [[nodiscard]] bool has(id symbol) const {
    return any_symbol([&](id s) { return s == symbol; });
  }

  // With each symbol replaced by the polynomial that `replace` gives for it.
  [[nodiscard]] polynomial substitute(auto&& replace) const {
    polynomial sum(constant_);
    sum.is_valid_ = is_valid_;
    for (const term& t : terms_) {
      polynomial product = replace(t.symbols[0]);
      for (std::size_t i = 1; i < t.symbols.size() && t.symbols[i] != none; ++i) {
        product = product * replace(t.symbols[i]);
      }
      sum = sum.plus(product, t.coefficient);
    }
    return sum;
  }

  // The q of `this = q * divisor + rest`, where no term of the rest is a multiple of the divisor's
  // leading term. The divisor is not constant.
  [[nodiscard]] polynomial quotient(const polynomial& divisor) const;
  // A term of the highest degree. It is not constant.
  [[nodiscard]] const term& leading_term() const;

  // In lowest terms, with the constant rounded down: it is negative exactly where this is.
  [[nodiscard]] polynomial reduced() const;

  // `this - other`, if that is a constant.
  [[nodiscard]] std::optional<std::int64_t> distance_from(const polynomial& other) const;

  [[nodiscard]] polynomial plus(const polynomial& other, std::int64_t times) const;
  polynomial operator+(const polynomial& other) const { return plus(other, 1); }
  polynomial operator-(const polynomial& other) const { return plus(other, -1); }
  polynomial operator+(std::int64_t number) const { return *this + polynomial(number); }
  polynomial operator-(std::int64_t number) const { return *this - polynomial(number); }
  polynomial operator*(std::int64_t number) const { return polynomial().plus(*this, number); }
  polynomial operator*(const polynomial& other) const;
  bool operator==(const polynomial&) const = default;

 private:
  static polynomial invalid();

  short_list<term, 2> terms_;
  std::int64_t constant_ = 0;
  bool is_valid_ = true;
};

std::size_t hash_value(const polynomial& p);

}  // namespace tally::advisor
