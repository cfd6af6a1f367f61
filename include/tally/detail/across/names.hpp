// What a reduction across a team is called. PEs compare these, so they say what is summed and how.
#pragma once

#include <tally/reduce/scalar.hpp>

namespace tally::detail {

template <class Term>
std::string term_name() {
  if constexpr (requires(Term x) { x.a; }) {
    return term_name<decltype(Term::a)>();
  } else if constexpr (real<Term>) {
    return sizeof(Term) == 4 ? "float" : "double";
  } else {
    return std::is_signed_v<sum_t<Term>> ? "integers" : "unsigned integers";
  }
}

// Integers of any width sum alike, but an extreme keeps its own.
template <class Term>
std::string extreme_name() {
  return (real<Term> ? "" : std::to_string(8 * sizeof(Term)) + "-bit ") + term_name<Term>();
}

template <class Reducer, class Term>
std::string reducer_name() {
  if constexpr (std::is_same_v<Reducer, plus>) {
    return "plus of " + term_name<Term>();
  } else if constexpr (std::is_same_v<Reducer, moments>) {
    return "moments of " + term_name<Term>();
  } else if constexpr (extreme<Reducer>) {
    return (descending<Reducer> ? "maximum of " : "minimum of ") + extreme_name<Term>();
  } else if constexpr (located_extreme<Reducer>) {
    return (descending<Reducer> ? "argmax of " : "argmin of ") + extreme_name<Term>();
  } else {
    return "a reducer of " + std::to_string(sizeof(typename fold_op<Reducer>::state)) + " bytes";
  }
}

template <class Term, class... Reducers, std::size_t... Index>
std::string reduce_name(std::index_sequence<Index...> /*indices*/) {
  std::string name = "tally::reduce with ";
  ((name += (Index > 0 ? ", " : "") + reducer_name<Reducers, term_for_t<Index, Term>>()), ...);
  return name;
}

template <class Term>
std::string sum_name(const char* call) {
  return call + (" of " + term_name<Term>());
}

}  // namespace tally::detail
