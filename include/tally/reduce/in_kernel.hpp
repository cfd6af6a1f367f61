// Exact sums inside a kernel of your own, for blocks of any size and shape, and for child kernels.
//
// A term is a number, a tally::product or a tally::accumulator. A collective call is made by every
// thread of the warp or the block, as __syncthreads is, and each gets the result. A thread with
// nothing to add passes -0.0, which changes no sum. An integer total that does not fit stops the
// kernel.
#pragma once

#include <tally/detail/exact/atomic_sum.hpp>

#ifdef __CUDACC__
#include <tally/detail/exact/cooperative_sum.cuh>
#endif

namespace tally {

/// `*total += term`, from any number of threads at once, on the CPU or on one GPU. Read `*total`
/// only after they have all finished. An accumulator whose bytes are zero is empty.
template <class T, class Term>
TALLY_DETAIL_INLINE void atomic_add(accumulator<T>* total, const Term& term) {
  detail::require_term_for<T>(term);
  const detail::atomic_sum<T> sink = detail::open_to_atomics(*total);
  detail::enter(term, sink);
}

#ifdef __CUDACC__

/// A block's running sum. Adding mostly stays in the thread's registers.
///
///     __shared__ tally::block_accumulator<double>::storage shared;
///     tally::block_accumulator<double> sum(shared);
///     for (...) sum += x[i];
///     sum.merge_into(total);
template <class T>
class block_accumulator {
 public:
  /// Declare it `__shared__`. Once a collective call has ended the sum, another may reuse it.
  using storage = typename detail::cooperative_sum<T>::storage;

  /// Collective.
  TALLY_DETAIL_DEVICE explicit block_accumulator(storage& shared) : sum_(shared) {}

  /// Any thread may add, any number of times.
  template <class Term>
  TALLY_DETAIL_DEVICE block_accumulator& operator+=(const Term& term) {
    detail::require_term_for<T>(term);
    sum_.add(term);
    return *this;
  }

  /// Collective. The block's sum so far, rounded once.
  [[nodiscard]] TALLY_DETAIL_DEVICE T value() { return sum_.value(); }

  /// Collective. Adds the block's sum so far to `*total`, unrounded, as `atomic_add` does.
  TALLY_DETAIL_DEVICE void merge_into(accumulator<T>* total) { sum_.merge_into(*total); }

 private:
  detail::cooperative_sum<T> sum_;
};

/// Collective. The sum of the warp's terms. A block's last warp may be short of 32 threads.
template <class Term>
[[nodiscard]] TALLY_DETAIL_DEVICE detail::total_t<Term> warp_sum(const Term& term) {
  return detail::sum_over_warp<detail::total_t<Term>>(term);
}

/// Collective. The sum of the block's terms.
template <class Term>
[[nodiscard]] TALLY_DETAIL_DEVICE detail::total_t<Term> block_sum(const Term& term) {
  using sum_type = block_accumulator<detail::total_t<Term>>;
  __shared__ typename sum_type::storage shared;
  sum_type sum(shared);
  sum += term;
  return sum.value();
}

#endif

}  // namespace tally
