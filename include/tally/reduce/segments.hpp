// Many exact sums in one call, each of a run of terms. Any mix of lengths fills the machine.
//
// `out` has an element for each segment, of the type that `sum` gives for the terms. Each is
// overwritten, and an empty segment gives +0. A function must not read `out`.
//
// Lengths that differ, memory out of reach, an `out` that overlaps an input, and bad offsets throw,
// and leave `out` untouched. An integer total that does not fit throws too, and leaves its own
// element untouched. On a GPU these calls do not block, and a CUDA graph can capture them; there
// the next `synchronize(on)` throws for bad offsets and totals.
#pragma once

#include <tally/reduce/scalar.hpp>

namespace tally::inline TALLY_DETAIL_COMPILER {

/// `out[s]` is the sum of `f(s, i)` for `0 <= i < length`. Either count may be a range, and
/// then `out[0]` is for its first segment.
template <executor On, class F, array Out>
void segmented_sum(On on, detail::index_set segments, detail::index_set length, const F& f,
                   Out&& out);

/// `out[s]` is the sum of `values[i]` for `offsets[s] <= i < offsets[s + 1]`, as in a CSR matrix.
/// Offsets are 32- or 64-bit integers that never fall, from 0 up to `values.size()`.
template <array Values, array Offsets, array Out>
void segmented_sum(any on, const Values& values, const Offsets& offsets, Out&& out);

/// The same, with `f(i)` over `indices` for the values. It is called only for those in a segment.
template <executor On, class F, array Offsets, array Out>
void segmented_sum(On on, detail::index_set indices, const F& f, const Offsets& offsets, Out&& out);

}  // namespace tally::inline TALLY_DETAIL_COMPILER

#include <tally/detail/segments/calls.hpp>
