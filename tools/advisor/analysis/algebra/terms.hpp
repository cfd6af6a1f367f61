// The terms of polynomials, and their storage.
#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <span>

#include "model/source.hpp"

namespace tally::advisor {

// A product of symbols, largest first, and then `none`.
using monomial = std::array<id, 4>;

inline int degree(const monomial& product) {
  return static_cast<int>(std::ranges::find(product, none) - product.begin());
}

// Without a call of memcmp, which the array's own == makes.
inline bool is_same(const monomial& a, const monomial& b) {
  return a[0] == b[0] && a[1] == b[1] && a[2] == b[2] && a[3] == b[3];
}

struct term {
  monomial symbols;
  std::int32_t coefficient;

  static term of(id symbol) { return {{symbol, none, none, none}, 1}; }
  bool operator==(const term& other) const {
    return coefficient == other.coefficient && is_same(symbols, other.symbols);
  }
};

// Its length is fixed. Most are short, and copy as plain bytes, which short_list does not.
class term_list {
 public:
  term_list() = default;
  explicit term_list(std::span<const term> terms) : size_(static_cast<std::uint8_t>(terms.size())) {
    if (size_ > few) many_ = std::make_unique_for_overwrite<term[]>(size_);
    if (size_ > few) {
      std::ranges::copy(terms, many_.get());
    } else if (size_ > 0) {
      few_ = {terms.front(), terms.back()};
    }
  }
  term_list(const term_list& other) : few_(other.few_), size_(other.size_) {
    if (size_ > few) *this = term_list(other.all());
  }
  term_list(term_list&&) = default;
  term_list& operator=(const term_list& other) { return *this = term_list(other); }
  term_list& operator=(term_list&&) = default;
  ~term_list() = default;

  [[nodiscard]] std::span<const term> all() const {
    return {size_ > few ? many_.get() : few_.data(), size_};
  }
  bool operator==(const term_list& other) const { return std::ranges::equal(all(), other.all()); }

 private:
  static constexpr std::size_t few = 2;

  std::array<term, few> few_{};
  std::uint8_t size_ = 0;
  std::unique_ptr<term[]> many_;
};

}  // namespace tally::advisor
