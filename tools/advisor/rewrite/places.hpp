// Memory and numbers that can be named just before a loop, and how to spell them there.
#pragma once

#include "analysis/algebra/interner.hpp"
#include "analysis/algebra/polynomial.hpp"
#include "rewrite/subject.hpp"

namespace tally::advisor {

struct area {
  enum class form : std::uint8_t {
    variable,  // `which`
    member,    // field `which` of the parent, or of the parent's first element
    pointee,   // all that the parent points into
    elements   // of the parent, which is an array or a container
  };

  form shape = form::variable;
  id parent = none;
  id which = none;

  [[nodiscard]] bool has_elements() const { return shape >= form::pointee; }
  bool operator==(const area&) const = default;
};

inline std::size_t hash_value(const area& a) { return hash_of(a.shape, a.parent, a.which); }

// A symbol of a polynomial.
struct atom {
  id held_in = none;                         // an area
  const named_constant* constant = nullptr;  // or this
  std::string text;                          // or an expression that is no polynomial
  std::vector<id> reads;                     // the areas in that expression
};

inline polynomial unknown_number() { return polynomial(INT64_MAX); }

class places {
 public:
  // The loop is where names must hold.
  places(const subject& all, site loop) : all_(all), loop_(loop) {}

  interner<area> areas;
  table<atom> atoms;

  id of_variable(id variable) { return areas.add({area::form::variable, none, variable}); }
  id inside(id parent, area::form shape, id field = none) {
    return areas.add({shape, parent, field});
  }
  [[nodiscard]] id root_of(id which) const;
  [[nodiscard]] id variable_of(id which) const { return areas[root_of(which)].which; }
  [[nodiscard]] bool is_within(id inner, id outer) const;
  // Whether a reference, or `this`, leads straight to it.
  [[nodiscard]] bool is_referent(id which) const;
  // Whether the variable's name means it, just before the loop.
  [[nodiscard]] bool can_name(id variable) const;
  // Whether no member on the way to the area is private there.
  [[nodiscard]] bool has_access(id which) const;
  [[nodiscard]] bool can_spell(id which) const {
    return can_name(variable_of(which)) && has_access(which);
  }
  // For an area with elements, it is what they are subscripted from.
  [[nodiscard]] std::string spell(id which) const;

  polynomial value_in(id which);
  // Of an integer node, or of a constant expression that has a name.
  std::optional<polynomial> constant(site where);
  std::optional<polynomial> constant(const span& use);
  // Unknown unless the operation gives a polynomial.
  static polynomial combine(operation op, const polynomial& left, const polynomial& right);
  // For another operation, on numbers that spell() can write.
  polynomial opaque(operation op, const polynomial& left, const polynomial& right);

  // With each named constant at its present value.
  [[nodiscard]] polynomial evaluated(const polynomial& p) const;
  [[nodiscard]] std::optional<std::int64_t> number(const polynomial& p) const;
  [[nodiscard]] std::string spell(const polynomial& p) const;
  // `p >= 0`, written so that unsigned operands do not wrap.
  [[nodiscard]] std::string spell_test(const polynomial& p) const;

 private:
  [[nodiscard]] const loop_syntax& written_loop() const {
    return all_.written.functions.at(loop_.function).loops.at(all_.at(loop_).where);
  }
  [[nodiscard]] bool is_visible(const named_constant& constant, const span& use) const;
  [[nodiscard]] std::string spell(const term& product) const;
  polynomial intern(atom wanted);

  const subject& all_;
  site loop_;
};

}  // namespace tally::advisor
