#include "rewrite/places.hpp"

#include <fmt/core.h>

namespace tally::advisor {

id places::root_of(id which) const {
  while (areas[which].parent != none) which = areas[which].parent;
  return which;
}

bool places::is_within(id inner, id outer) const {
  while (inner != none && inner != outer) inner = areas[inner].parent;
  return inner != none;
}

bool places::is_referent(id which) const {
  const area& a = areas[which];
  return a.shape == area::form::pointee && areas[a.parent].shape == area::form::variable &&
         all_.code.variables[areas[a.parent].which].is_reference;
}

bool places::can_name(id variable) const {
  const auto& outer = written_loop().outer;
  if (std::ranges::count(outer, variable, &outer_variable::variable) > 0) return true;
  const advisor::variable& wanted = all_.code.variables[variable];
  const auto is_namesake = [&](const advisor::variable& other) {
    return &other != &wanted && other.name == wanted.name && other.function == loop_.function;
  };
  if (wanted.name.empty() || std::ranges::any_of(all_.code.variables, is_namesake)) return false;
  if (wanted.kept == storage::parameter) return wanted.function == loop_.function;
  const auto scope = all_.written.scopes.find(variable);
  return scope != all_.written.scopes.end() &&
         std::ranges::any_of(scope->second,
                             [&](const span& s) { return contains(s, all_.at(loop_).where); });
}

bool places::has_access(id which) const {
  if (which == none) return true;
  const area& a = areas[which];
  const bool is_private = a.shape == area::form::member &&
                          all_.written.private_fields.contains(a.which) &&
                          !all_.written.functions.at(loop_.function).fields.contains(a.which);
  return !is_private && has_access(a.parent);
}

std::string places::spell(id which) const {
  const area& a = areas[which];
  if (a.shape == area::form::variable) {
    const auto& outer = written_loop().outer;
    const auto named = std::ranges::find(outer, a.which, &outer_variable::variable);
    return named == outer.end() ? all_.code.variables[a.which].name : named->name;
  }
  std::string holder = spell(a.parent);
  const bool is_pointed_to =
      areas[a.parent].shape == area::form::pointee && (!is_referent(a.parent) || holder == "this");
  if (a.shape != area::form::member) return is_pointed_to ? "(*" + holder + ")" : holder;
  id owner = a.parent;
  // A base class has no name.
  while (areas[owner].shape == area::form::member &&
         all_.code.fields[areas[owner].which].name.empty()) {
    owner = areas[owner].parent;
  }
  const std::string field = a.which == size_field ? "size()" : all_.code.fields[a.which].name;
  if (field.empty()) return holder;
  const bool has_arrow =
      areas[owner].shape == area::form::pointee && (!is_referent(owner) || holder == "this");
  return holder + (has_arrow ? "->" : ".") + field;
}

polynomial places::intern(atom wanted) {
  const auto known = std::ranges::find_if(
      atoms, [&](const atom& a) { return a.held_in == wanted.held_in && a.text == wanted.text; });
  return polynomial::of(known == atoms.end() ? atoms.add(std::move(wanted))
                                             : id(known - atoms.begin()));
}

polynomial places::value_in(id which) { return intern({which, nullptr, "", {which}}); }

bool places::is_visible(const named_constant& constant, const span& use) const {
  const span& loop = all_.at(loop_).where;
  const bool is_used_here = use.file == loop.file;
  if (constant.scope.file != none && (!contains(constant.scope, loop) || !contains(loop, use))) {
    return false;
  }
  if (constant.definition.file == loop.file) return constant.definition.offset < loop.offset;
  return is_used_here || std::ranges::any_of(all_.written.constants, [&](const auto& other) {
           return other.first.file == loop.file && other.second.name == constant.name &&
                  other.second.definition == constant.definition;
         });
}

std::optional<polynomial> places::constant(const span& use) {
  const auto named = all_.written.constants.find(use);
  if (named == all_.written.constants.end()) return std::nullopt;
  if (!is_visible(named->second, use)) return polynomial(named->second.value);
  return intern({none, &named->second, named->second.name, {}});
}

std::optional<polynomial> places::constant(site where) {
  const node& n = all_.at(where);
  const bool is_literal = n.kind == node_kind::integer;
  const auto named = all_.written.constants.find(n.where);
  if (named != all_.written.constants.end() &&
      (is_literal ? n.value == named->second.value : n.kind == node_kind::binary)) {
    return constant(n.where);
  }
  return is_literal ? std::optional(polynomial(n.value)) : std::nullopt;
}

polynomial places::combine(operation op, const polynomial& left, const polynomial& right) {
  if (op == operation::add) return left + right;
  if (op == operation::subtract) return left - right;
  if (op == operation::multiply) return left * right;
  if (!right.is_constant()) return unknown_number();
  if (op == operation::shift_left && right.constant() >= 0 && right.constant() < 31) {
    return left * (std::int64_t{1} << right.constant());
  }
  const bool divides = op == operation::divide && left.is_constant() && right.constant() != 0;
  return divides ? polynomial(left.constant() / right.constant()) : unknown_number();
}

polynomial places::opaque(operation op, const polynomial& left, const polynomial& right) {
  const std::string a = spell(left);
  const std::string b = spell(right);
  atom made;
  // A division by zero must not move out of the loop that guards it.
  if (op == operation::divide && number(right).value_or(0) > 0) {
    made.text = fmt::format("(({}) / ({}))", a, b);
  } else if (op == operation::minimum || op == operation::maximum) {
    made.text =
        fmt::format("({0} {2} {1} ? {0} : {1})", a, b, op == operation::minimum ? '<' : '>');
  } else {
    return unknown_number();
  }
  for (const polynomial& side : {left, right}) {
    std::ignore = side.any_symbol([&](id symbol) {
      made.reads.insert(made.reads.end(), atoms[symbol].reads.begin(), atoms[symbol].reads.end());
      return false;
    });
  }
  return intern(std::move(made));
}

polynomial places::evaluated(const polynomial& p) const {
  if (!p.is_valid()) return p;
  return p.substitute([&](id symbol) {
    const named_constant* named = atoms[symbol].constant;
    return named == nullptr ? polynomial::of(symbol) : polynomial(named->value);
  });
}

std::optional<std::int64_t> places::number(const polynomial& p) const {
  const polynomial now = evaluated(p);
  return now.is_constant() ? std::optional(now.constant()) : std::nullopt;
}

// Without its sign. A product may pass the range of its factors' type.
std::string places::spell(const term& product) const {
  const int size = std::abs(product.coefficient);
  std::string text = size == 1 ? "" : fmt::format("{}L * ", size);
  if (size == 1 && degree(product.symbols) > 1) text = "(long)";
  for (int i = degree(product.symbols) - 1; i >= 0; --i) {
    const atom& factor = atoms[product.symbols[std::size_t(i)]];
    const bool is_pointed_to = factor.held_in != none && areas[factor.held_in].has_elements() &&
                               !is_referent(factor.held_in);
    text += factor.held_in == none ? factor.text : spell(factor.held_in);
    text += is_pointed_to ? "[0]" : "";
    text += i > 0 ? " * " : "";
  }
  return text;
}

std::string places::spell(const polynomial& p) const {
  std::string added;
  std::string taken;
  for (const term& each : p.terms()) {
    (each.coefficient > 0 ? added : taken) += (each.coefficient > 0 ? " + " : " - ") + spell(each);
  }
  if (p.constant() > 0) (added.empty() ? added : taken) += fmt::format(" + {}", p.constant());
  if (p.constant() < 0) taken += fmt::format(" - {}", -p.constant());
  return (added.empty() ? "0" : added.substr(3)) + taken;
}

std::string places::spell_test(const polynomial& p) const {
  const polynomial positive = p + 1;
  polynomial taken(std::max<std::int64_t>(-positive.constant(), 0));
  for (const term& each : p.terms()) {
    if (each.coefficient < 0) taken = taken - polynomial(each);
  }
  return fmt::format("{} > {}", spell(positive + taken), spell(taken));
}

}  // namespace tally::advisor
