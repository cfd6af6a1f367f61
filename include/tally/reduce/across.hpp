// Every reduction over a team of PEs. `all` is `tally::across(team, on)`.
//
// Each PE passes its own part of the terms, which may be empty, and every PE gets the whole result.
// It is rounded only after the merge, so its bits are those that one PE would get from all the
// terms. PEs may differ in their executors.
//
// Each call is collective, and blocks, on a GPU too. A failure on one PE throws on all: there as it
// is, and elsewhere as a tally::exception that names that PE. The team stays usable.
#pragma once

#include <tally/reduce/scatter.hpp>

namespace tally::inline TALLY_DETAIL_COMPILER {

/// Returns once every PE has finished.
template <class On, class F>
void for_each(const team_executor<On>& all, const detail::own_indices& indices, const F& f);

template <class On, class F>
[[nodiscard]] auto sum(const team_executor<On>& all, const detail::own_indices& indices,
                       const F& f);
template <class On, array Array>
[[nodiscard]] sum_t<element_t<Array>> sum(const team_executor<On>& all, const Array& x);

template <class On, class T, class F>
void sum_into(const team_executor<On>& all, T* result, const detail::own_indices& indices,
              const F& f);
template <class On, array Array>
void sum_into(const team_executor<On>& all, sum_t<element_t<Array>>* result, const Array& x);

template <class On, class F>
[[nodiscard]] auto accumulate(const team_executor<On>& all, const detail::own_indices& indices,
                              const F& f);
template <class On, array Array>
[[nodiscard]] accumulator<sum_t<element_t<Array>>> accumulate(const team_executor<On>& all,
                                                              const Array& x);

template <class On, array X, array Y>
[[nodiscard]] sum_t<element_t<X>> dot(const team_executor<On>& all, const X& x, const Y& y);

template <class On, class Predicate>
[[nodiscard]] index_t count(const team_executor<On>& all, const detail::own_indices& indices,
                            const Predicate& predicate);

/// For arrays, `argmin` and `argmax` count along all the PEs' arrays, in the order of the ranks.
template <class On, class F, class... Reducers>
[[nodiscard]] auto reduce(const team_executor<On>& all, const detail::own_indices& indices,
                          const F& f, Reducers... reducers);
template <class On, array Array, class... Reducers>
[[nodiscard]] auto reduce(const team_executor<On>& all, const Array& x, Reducers... reducers);

/// A PE's part may be of the segments, of their length, or of both. `out` has an element for each
/// segment, from the first that any PE names to the last.
template <class On, class F, array Out>
void segmented_sum(const team_executor<On>& all, const detail::own_indices& segments,
                   const detail::own_indices& length, const F& f, Out&& out);

/// Every PE has offsets for all the segments, into its own values.
template <class On, array Values, array Offsets, array Out>
void segmented_sum(const team_executor<On>& all, const Values& values, const Offsets& offsets,
                   Out&& out);
template <class On, class F, array Offsets, array Out>
void segmented_sum(const team_executor<On>& all, const detail::own_indices& indices, const F& f,
                   const Offsets& offsets, Out&& out);

/// Every PE has the whole of `out`, and adds all the PEs' terms to it. So the old value counts
/// once.
template <class On, array Values, array Targets, array Out>
void scatter_add(const team_executor<On>& all, const Values& values, const Targets& targets,
                 Out&& out);

}  // namespace tally::inline TALLY_DETAIL_COMPILER

#include <tally/detail/across/many_calls.hpp>
#include <tally/detail/across/scalar_calls.hpp>
