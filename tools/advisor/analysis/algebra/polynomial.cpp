#include "analysis/algebra/polynomial.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "analysis/algebra/interner.hpp"

namespace tally::advisor {
namespace {

constexpr std::int64_t largest = std::int64_t{1} << 48;
constexpr std::size_t most_terms = 32;

bool fits(std::int64_t number) { return number > -largest && number < largest; }

// Adds a * b to `sum`, and says whether that fits.
bool add_product(std::int64_t& sum, std::int64_t a, std::int64_t b) {
  std::int64_t product = 0;
  if (__builtin_mul_overflow(a, b, &product) || !fits(product)) return false;
  sum += product;
  return fits(sum);
}

std::optional<term> divide(const term& dividend, const term& divisor) {
  const auto& [a, b] = std::tie(dividend.symbols, divisor.symbols);
  const auto* const b_end = b.begin() + degree(b);
  if (dividend.coefficient % divisor.coefficient != 0 ||
      !std::includes(a.begin(), a.end(), b.begin(), b_end, std::greater())) {
    return std::nullopt;
  }
  term result{.coefficient = dividend.coefficient / divisor.coefficient};
  std::set_difference(a.begin(), a.end(), b.begin(), b_end, result.symbols.begin(), std::greater());
  return result;
}

}  // namespace

int degree(const monomial& product) {
  return static_cast<int>(std::ranges::find(product, none) - product.begin());
}

polynomial::polynomial(std::int64_t constant)
    : constant_(fits(constant) ? constant : 0), is_valid_(fits(constant)) {}

polynomial::polynomial(const term& only) {
  if (only.symbols[0] == none) {
    constant_ = only.coefficient;
  } else if (only.coefficient != 0) {
    terms_.push_back(only);
  }
}

polynomial polynomial::invalid() { return polynomial(largest); }

polynomial polynomial::plus(const polynomial& other, std::int64_t times) const {
  polynomial sum(constant_);
  if (!is_valid_ || !other.is_valid_ || !add_product(sum.constant_, other.constant_, times)) {
    return invalid();
  }
  auto mine = terms_.begin();
  for (const term& theirs : other.terms_) {
    while (mine != terms_.end() && mine->symbols < theirs.symbols) sum.terms_.push_back(*mine++);
    term next{theirs.symbols, 0};
    if (mine != terms_.end() && mine->symbols == theirs.symbols) next = *mine++;
    if (!add_product(next.coefficient, theirs.coefficient, times)) return invalid();
    if (next.coefficient != 0) sum.terms_.push_back(next);
  }
  while (mine != terms_.end()) sum.terms_.push_back(*mine++);
  if (sum.terms_.size() > most_terms) return invalid();
  return sum;
}

polynomial polynomial::operator*(const polynomial& other) const {
  if (!is_valid_) return invalid();
  polynomial product = other * constant_;
  for (const term& a : terms_) {
    product = product.plus(polynomial(a), other.constant_);
    for (const term& b : other.terms_) {
      std::array<id, 8> all{};
      std::ranges::merge(a.symbols, b.symbols, all.begin(), std::greater());
      if (all[4] != none) return invalid();
      product = product.plus(polynomial(term{{all[0], all[1], all[2], all[3]}, a.coefficient}),
                             b.coefficient);
    }
  }
  return product;
}

const term& polynomial::leading_term() const {
  return *std::ranges::max_element(
      terms_, {}, [](const term& t) { return std::pair(degree(t.symbols), t.symbols); });
}

polynomial polynomial::quotient(const polynomial& divisor) const {
  const term lead = divisor.leading_term();
  polynomial result;
  polynomial rest = *this;
  // Each step leaves only smaller terms in place of the one that it takes, so this ends.
  for (std::size_t i = 0; i < rest.terms_.size();) {
    if (const std::optional<term> factor = divide(rest.terms_[i++], lead)) {
      result = result + polynomial(*factor);
      rest = rest - polynomial(*factor) * divisor;
      i = 0;
    }
  }
  return rest.is_valid_ ? result : rest;
}

polynomial polynomial::reduced() const {
  std::int64_t factor = 0;
  for (const term& t : terms_) factor = std::gcd(factor, t.coefficient);
  polynomial lowest = *this;
  if (factor <= 1) return lowest;
  for (term& t : lowest.terms_) t.coefficient /= factor;
  lowest.constant_ = (constant_ / factor) - (constant_ % factor < 0 ? 1 : 0);
  return lowest;
}

std::optional<std::int64_t> polynomial::distance_from(const polynomial& other) const {
  if (!is_valid_ || !other.is_valid_ || terms_ != other.terms_) return std::nullopt;
  return constant_ - other.constant_;
}

std::size_t hash_value(const polynomial& p) {
  std::size_t hash = hash_of(p.constant());
  for (const term& t : p.terms()) hash = hash_of(hash, t.symbols[0], t.symbols[1], t.coefficient);
  return hash;
}

}  // namespace tally::advisor
