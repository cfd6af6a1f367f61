// The bodies of the calls in <tally/reduce/segments.hpp>.
#pragma once

#include <tally/detail/segments/cpu.hpp>

#ifdef __CUDACC__
#include <tally/detail/segments/gpu.cuh>
#else
namespace tally::detail {
template <class... Arguments>
void sum_segments_on_gpu(const Arguments&... arguments);
}  // namespace tally::detail
#endif

namespace tally::detail {

// Compiled into the library, as array_reductions are.
template <class T>
TALLY_API void sum_array_segments(any on, span<const T> values, const index_array& offsets,
                                  span<sum_t<T>> out);

inline namespace TALLY_DETAIL_COMPILER {

// `f` is called with each term's position plus `first_index`.
template <class Term, executor On, class Segments, class F>
void sum_segments(On on, const Segments& segments, index_t first_index, const F& f,
                  sum_t<Term>* out) {
  on_back_end(on, [&]<class BackEnd>(BackEnd where) {
    if constexpr (std::is_same_v<BackEnd, cpu>) {
      if (!sum_segments_on_cpu<Term>(where, segments, first_index, host_half(f), out))
        fail_integer_overflow();
    } else {
      with_device_half<On>(f, [&](const auto& device_f) {
        sum_segments_on_gpu(where, segments, first_index, device_f, out);
      });
    }
  });
}

}  // namespace TALLY_DETAIL_COMPILER
}  // namespace tally::detail

namespace tally::inline TALLY_DETAIL_COMPILER {

template <executor On, class F, array Out>
void segmented_sum(On on, detail::index_set segments, detail::index_set length, const F& f,
                   Out&& out) {
  using term = typename detail::result_of_call<detail::host_half_t<F>, index_t, index_t>::type;
  const auto sums = detail::output_span<sum_t<term>, Out>(out);
  const detail::uniform_segments shape{segments.get().size(), length.get().size(),
                                       segments.get().first};
  detail::argument_checks(on, detail::segmented_sum_name)
      .uniform(shape.count, shape.length, {"out", sums});
  detail::sum_segments<term>(on, shape, length.get().first, f, sums.data());
}

template <array Values, array Offsets, array Out>
void segmented_sum(any on, const Values& values, const Offsets& offsets, Out&& out) {
  detail::sum_array_segments(on, detail::compiled_span(values), detail::index_array_of(offsets),
                             detail::output_span<sum_t<element_t<Values>>, Out>(out));
}

template <executor On, class F, array Offsets, array Out>
void segmented_sum(On on, detail::index_set indices, const F& f, const Offsets& offsets,
                   Out&& out) {
  using term = detail::term_of<F>;
  const auto sums = detail::output_span<sum_t<term>, Out>(out);
  const detail::ragged_segments segments{detail::index_array_of(offsets), indices.get().size()};
  detail::argument_checks(on, detail::segmented_sum_name)
      .ragged(segments.offsets, segments.terms, {"out", sums});
  detail::sum_segments<term>(on, segments, indices.get().first, f, sums.data());
}

}  // namespace tally::inline TALLY_DETAIL_COMPILER
