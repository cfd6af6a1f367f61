// The three things that a back end can do with terms. Every reducer is built from them.
//
// An operation names its `term` and its `state`, and merges states on the host.
#pragma once

#include <tally/detail/reduce/values.hpp>
#include <tally/exact.hpp>

namespace tally::detail {

// Adds terms to a long accumulator.
template <class Term>
struct exact_op {
  using term = Term;
  using state = long_sum<sum_t<Term>>;
  static constexpr int real_sums = real<sum_t<Term>> ? 1 : 0;

  [[nodiscard]] state identity() const { return {}; }
  void merge(state& total, const state& part) const { total.merge(part); }
};

template <class Reducer>
concept joins = requires(const Reducer& r) { r.join(r.identity(), r.identity()); };

// Joins terms in any order.
template <class Reducer>
struct fold_op {
  static_assert(joins<Reducer>,
                "a reducer needs const members `V identity()` and `V join(V, V)`; or use one of "
                "tally::plus, minimum, maximum, argmin, argmax and moments");
  using term = std::remove_cvref_t<decltype(std::declval<const Reducer&>().identity())>;
  using state = term;
  static_assert(std::is_trivially_copyable_v<state>,
                "a reducer's value must be trivially copyable");
  static constexpr int real_sums = 0;

  Reducer reducer;

  [[nodiscard]] state identity() const { return reducer.identity(); }
  void merge(state& total, const state& part) const { total = reducer.join(total, part); }
};

// Several operations in one pass.
template <class Indices, class... Ops>
struct indexed_joint_op;

template <std::size_t... Index, class... Ops>
struct indexed_joint_op<std::index_sequence<Index...>, Ops...> {
  using term = items<typename Ops::term...>;
  using state = items<typename Ops::state...>;
  static constexpr int real_sums = (Ops::real_sums + ...);

  items<Ops...> parts;

  [[nodiscard]] state identity() const { return {{item<Index>(parts).identity()}...}; }
  void merge(state& total, const state& part) const {
    (item<Index>(parts).merge(item<Index>(total), item<Index>(part)), ...);
  }
};

template <class... Ops>
using joint_op = indexed_joint_op<std::index_sequence_for<Ops...>, Ops...>;

}  // namespace tally::detail
