// Each reducer as a recipe: an operation `op`, how to `lift` a user's term into it, and how to
// `finish` its state into the user's result. It follows the declarations in
// <tally/reduce/scalar.hpp>.
#pragma once

#include <tally/detail/reduce/operations.hpp>
#include <tally/detail/reduce/order.hpp>
#include <tuple>

namespace tally::detail {

template <class Term>
struct sum_recipe {
  exact_op<Term> op;

  [[nodiscard]] TALLY_DETAIL_INLINE Term lift(Term x, index_t /*i*/) const { return x; }
  [[nodiscard]] sum_t<Term> finish(const long_sum<sum_t<Term>>& total, index_t /*count*/) const {
    return value_of(total);
  }
};

struct count_recipe : sum_recipe<bool> {
  template <class Answer>
  [[nodiscard]] TALLY_DETAIL_INLINE bool lift(const Answer& x, index_t /*i*/) const {
    return static_cast<bool>(x);
  }
};

template <class Sum>
using statistics_of = statistics<std::conditional_t<std::is_same_v<Sum, float>, float, double>>;

template <class Sum>
TALLY_API statistics_of<Sum> finish_moments(const long_sum<Sum>& sum, const long_sum<Sum>& squares,
                                            index_t count);

template <class T>
struct moments_recipe {
  static_assert(number<T>, "tally::moments takes float, double or integer terms");
  using op_type = joint_op<exact_op<T>, exact_op<product<T>>>;
  op_type op;

  [[nodiscard]] TALLY_DETAIL_INLINE typename op_type::term lift(T x, index_t /*i*/) const {
    return {{x}, {product<T>(x, x)}};
  }
  [[nodiscard]] auto finish(const typename op_type::state& total, index_t count) const {
    return finish_moments(item<0>(total), item<1>(total), count);
  }
};

template <number T>
struct extreme_recipe {
  using key = typename order<T>::key;
  order<T> keys;
  fold_op<least_key<key>> op{};

  [[nodiscard]] TALLY_DETAIL_INLINE key lift(T x, index_t /*i*/) const { return keys.key_of(x); }
  [[nodiscard]] T finish(key least, index_t /*count*/) const { return keys.value_of(least); }
};

template <number T>
struct located_extreme_recipe {
  using key = typename order<T>::key;
  order<T> keys;
  fold_op<first_least_key<key>> op{};

  [[nodiscard]] TALLY_DETAIL_INLINE indexed_key<key> lift(T x, index_t i) const {
    return {keys.key_of(x), i};
  }
  [[nodiscard]] located<T> finish(indexed_key<key> least, index_t /*count*/) const {
    return {keys.value_of(least.key), least.index == no_index ? -1 : least.index};
  }
};

template <class Reducer, class Term>
struct user_recipe {
  using value = typename fold_op<Reducer>::state;
  fold_op<Reducer> op;

  [[nodiscard]] TALLY_DETAIL_INLINE value lift(const Term& x, index_t /*i*/) const { return x; }
  [[nodiscard]] value finish(const value& total, index_t /*count*/) const { return total; }
};

template <class Reducer>
concept extreme = std::is_same_v<Reducer, minimum> || std::is_same_v<Reducer, maximum>;
template <class Reducer>
concept located_extreme = std::is_same_v<Reducer, argmin> || std::is_same_v<Reducer, argmax>;
template <class Reducer>
inline constexpr bool descending =
    std::is_same_v<Reducer, maximum> || std::is_same_v<Reducer, argmax>;

template <class Term, class Reducer>
auto single_recipe([[maybe_unused]] const Reducer& reducer) {
  if constexpr (std::is_same_v<Reducer, plus>) {
    return sum_recipe<Term>{};
  } else if constexpr (std::is_same_v<Reducer, moments>) {
    return moments_recipe<Term>{};
  } else if constexpr (extreme<Reducer>) {
    return extreme_recipe<Term>{order<Term>(descending<Reducer>)};
  } else if constexpr (located_extreme<Reducer>) {
    return located_extreme_recipe<Term>{order<Term>(descending<Reducer>)};
  } else {
    return user_recipe<Reducer, Term>{{reducer}};
  }
}

template <class Term>
inline constexpr std::size_t values_in = 0;
template <class... Ts>
inline constexpr std::size_t values_in<values<Ts...>> = sizeof...(Ts);

// The term for reducer `Index`: its own, or the one that all share.
template <std::size_t Index, class Term>
TALLY_DETAIL_INLINE const auto& term_for(const Term& x) {
  if constexpr (values_in<Term> > 0) {
    return item<Index>(x);
  } else {
    return x;
  }
}

template <class Indices, class... Recipes>
struct joint_recipe;

template <std::size_t... Index, class... Recipes>
struct joint_recipe<std::index_sequence<Index...>, Recipes...> {
  using op_type = joint_op<decltype(Recipes::op)...>;
  items<Recipes...> parts;
  op_type op;

  explicit joint_recipe(const Recipes&... recipes) : parts{{recipes}...}, op{{{recipes.op}...}} {}

  template <class Term>
  [[nodiscard]] TALLY_DETAIL_INLINE typename op_type::term lift(const Term& x, index_t i) const {
    return {{item<Index>(parts).lift(term_for<Index>(x), i)}...};
  }
  [[nodiscard]] auto finish(const typename op_type::state& total, index_t count) const {
    return std::tuple{item<Index>(parts).finish(item<Index>(total), count)...};
  }
};

template <std::size_t Index, class Term>
using term_for_t = std::remove_cvref_t<decltype(term_for<Index>(std::declval<const Term&>()))>;

template <class Term, std::size_t... Index, class... Reducers>
auto joint_recipe_for(std::index_sequence<Index...> /*indices*/, const Reducers&... reducers) {
  static_assert(sizeof...(Reducers) > 0, "tally::reduce needs a reducer, such as tally::plus{}");
  static_assert(values_in<Term> == 0 || values_in<Term> == sizeof...(Reducers),
                "tally::values must hold one term for each reducer");
  return joint_recipe<std::index_sequence<Index...>,
                      decltype(single_recipe<term_for_t<Index, Term>>(reducers))...>(
      single_recipe<term_for_t<Index, Term>>(reducers)...);
}

}  // namespace tally::detail
