// Polynomials with integer coefficients over numbered symbols: `i*n + j` is one.
#pragma once

#include <optional>

#include "analysis/algebra/short_list.hpp"
#include "analysis/algebra/terms.hpp"

namespace tally::advisor {

// Arithmetic that would make one too large gives an invalid polynomial, which spreads as a NaN
// does.
class polynomial {
 public:
  polynomial() = default;
  explicit polynomial(std::int64_t constant) : constant_(fits(constant) ? constant : largest) {}
  explicit polynomial(const term& only);
  static polynomial of(id symbol) { return polynomial(term::of(symbol)); }

  [[nodiscard]] bool is_valid() const { return constant_ != largest; }
  [[nodiscard]] bool is_constant() const { return is_valid() && terms().empty(); }
  [[nodiscard]] bool is_zero() const { return constant_ == 0 && terms().empty(); }
  [[nodiscard]] std::int64_t constant() const { return is_valid() ? constant_ : 0; }
  // In order, without the constant.
  [[nodiscard]] std::span<const term> terms() const { return terms_.all(); }

  // Whether `test` holds for any of its symbols.
  [[nodiscard]] bool any_symbol(auto&& test) const {
    for (const term& t : terms()) {
      for (const id symbol : t.symbols) {
        if (symbol == none) break;
        if (test(symbol)) return true;
      }
    }
    return false;
  }
  [[nodiscard]] bool has(id symbol) const {
    return any_symbol([&](id s) { return s == symbol; });
  }

  // With each symbol replaced by the polynomial that `replace` gives for it.
  [[nodiscard]] polynomial substitute(auto&& replace) const {
    sum all(constant_);
    for (const term& t : terms()) {
      polynomial product = replace(t.symbols[0]);
      for (std::size_t i = 1; i < t.symbols.size() && t.symbols[i] != none; ++i) {
        product = product * replace(t.symbols[i]);
      }
      all.add(product, t.coefficient);
    }
    return all.total();
  }

  // The q of `this = q * divisor + rest`, where no term of the rest is a multiple of the divisor's
  // leading term. The divisor is not constant.
  [[nodiscard]] polynomial quotient(const polynomial& divisor) const;
  // A term of the highest degree. It is not constant.
  [[nodiscard]] const term& leading_term() const;
  // In lowest terms, with the constant rounded down: it is negative exactly where this is.
  [[nodiscard]] polynomial reduced() const;

  // `this - other`, if that is a constant.
  [[nodiscard]] std::optional<std::int64_t> distance_from(const polynomial& other) const {
    if (terms_ != other.terms_ || !is_valid() || !other.is_valid()) return std::nullopt;
    return constant_ - other.constant_;
  }

  [[nodiscard]] polynomial plus(const polynomial& other, std::int64_t times) const;
  polynomial operator+(const polynomial& other) const { return plus(other, 1); }
  polynomial operator-(const polynomial& other) const { return plus(other, -1); }
  polynomial operator+(std::int64_t number) const;
  polynomial operator-(std::int64_t number) const { return *this + -number; }
  polynomial operator*(std::int64_t number) const { return polynomial().plus(*this, number); }
  polynomial operator*(const polynomial& other) const;
  bool operator==(const polynomial&) const = default;

 private:
  static constexpr std::int64_t largest = std::int64_t{1} << 48;
  static bool fits(std::int64_t number) { return number > -largest && number < largest; }

  class sum {
   public:
    explicit sum(std::int64_t constant) : constant_(constant) {}

    void add(const monomial& symbols, std::int64_t coefficient, std::int64_t times);
    void add(const polynomial& p, std::int64_t times);
    [[nodiscard]] polynomial total() const;

   private:
    std::int64_t constant_;
    std::size_t size_ = 0;
    std::array<term, 32> terms_;
  };

  std::int64_t constant_ = 0;
  term_list terms_;
};

std::size_t hash_value(const polynomial& p);

}  // namespace tally::advisor
