#include "analysis/algebra/polynomial.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "analysis/algebra/interner.hpp"

namespace tally::advisor {
namespace {

std::optional<term> divide(const term& dividend, const term& divisor) {
  const auto& [a, b] = std::tie(dividend.symbols, divisor.symbols);
  const auto* const b_end = b.begin() + degree(b);
  if (!std::includes(a.begin(), a.end(), b.begin(), b_end, std::greater()) ||
      dividend.coefficient % divisor.coefficient != 0) {
    return std::nullopt;
  }
  term result{{none, none, none, none}, dividend.coefficient / divisor.coefficient};
  std::set_difference(a.begin(), a.end(), b.begin(), b_end, result.symbols.begin(), std::greater());
  return result;
}

}  // namespace

void polynomial::sum::add(const monomial& symbols, std::int64_t coefficient, std::int64_t times) {
  std::size_t at = size_;
  while (at > 0 && symbols < terms_[at - 1].symbols) --at;
  const bool is_new = at == 0 || !is_same(symbols, terms_[at - 1].symbols);
  const __int128_t total =
      (__int128_t{coefficient} * times) + (is_new ? 0 : terms_[at - 1].coefficient);
  if (total > INT32_MAX || total < -INT32_MAX || (is_new && size_ == terms_.size())) {
    constant_ = largest;
  } else if (is_new && total != 0) {
    term carried{symbols, static_cast<std::int32_t>(total)};
    for (++size_; at + 1 < size_; ++at) std::swap(carried, terms_[at]);
    terms_[at] = carried;
  } else if (total != 0) {
    terms_[at - 1].coefficient = static_cast<std::int32_t>(total);
  } else if (!is_new) {
    for (--size_; at <= size_; ++at) terms_[at - 1] = terms_[at];
  }
}

void polynomial::sum::add(const polynomial& p, std::int64_t times) {
  const __int128_t total = constant_ + (__int128_t{p.constant_} * times);
  const bool stays_valid = fits(constant_) && p.is_valid() && total < largest && total > -largest;
  constant_ = stays_valid ? static_cast<std::int64_t>(total) : largest;
  for (const term& t : p.terms()) add(t.symbols, t.coefficient, times);
}

polynomial polynomial::sum::total() const {
  polynomial whole(constant_);
  if (whole.is_valid()) whole.terms_ = term_list({terms_.data(), size_});
  return whole;
}

polynomial::polynomial(const term& only)
    : constant_(only.symbols[0] == none ? only.coefficient : 0),
      terms_({&only, only.symbols[0] == none ? 0U : 1U}) {}

polynomial polynomial::operator+(std::int64_t number) const {
  if (!is_valid() || !fits(number) || !fits(constant_ + number)) return polynomial(largest);
  polynomial moved = *this;
  moved.constant_ += number;
  return moved;
}

polynomial polynomial::plus(const polynomial& other, std::int64_t times) const {
  sum both(0);
  both.add(*this, 1);
  both.add(other, times);
  return both.total();
}

polynomial polynomial::operator*(const polynomial& other) const {
  if (!is_valid()) return *this;
  sum product(0);
  product.add(other, constant_);
  for (const term& a : terms()) {
    product.add(a.symbols, a.coefficient, other.constant());
    for (const term& b : other.terms()) {
      std::array<id, 8> all{};
      std::ranges::merge(a.symbols, b.symbols, all.begin(), std::greater());
      if (all[4] != none) return polynomial(largest);
      product.add({all[0], all[1], all[2], all[3]}, a.coefficient, b.coefficient);
    }
  }
  return product.total();
}

const term& polynomial::leading_term() const {
  return *std::ranges::max_element(
      terms(), {}, [](const term& t) { return std::pair(degree(t.symbols), t.symbols); });
}

polynomial polynomial::quotient(const polynomial& divisor) const {
  const term lead = divisor.leading_term();
  polynomial result;
  polynomial rest = *this;
  // Each step leaves only smaller terms in place of the one that it takes, so this ends.
  for (std::size_t i = 0; i < rest.terms().size();) {
    if (const std::optional<term> factor = divide(rest.terms()[i++], lead)) {
      result = result + polynomial(*factor);
      rest = rest - polynomial(*factor) * divisor;
      i = 0;
    }
  }
  return rest.is_valid() ? result : rest;
}

polynomial polynomial::reduced() const {
  std::int32_t factor = 0;
  for (const term& t : terms()) factor = std::gcd(factor, t.coefficient);
  if (factor <= 1) return *this;
  sum lowest((constant_ / factor) - (constant_ % factor < 0 ? 1 : 0));
  for (const term& t : terms()) lowest.add(t.symbols, t.coefficient / factor, 1);
  return lowest.total();
}

std::size_t hash_value(const polynomial& p) {
  auto hash = static_cast<std::size_t>(p.constant());
  for (const term& t : p.terms()) {
    const auto symbols = (std::size_t(t.symbols[0]) << 24) + std::size_t(t.symbols[1]);
    hash = hash_of(hash + (symbols << 16) + (std::size_t(t.coefficient) << 10));
  }
  return hash_of(hash);
}

}  // namespace tally::advisor
