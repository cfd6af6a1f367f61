// Segmented sums of arrays: their checks, their choice of back end, and their CPU half.
#include <algorithm>

#include "segments/gpu_arrays.hpp"

namespace tally::detail {

template <class T>
void sum_array_segments(any on, span<const T> values, const index_array& offsets,
                        span<sum_t<T>> out) {
  const argument_checks check(on, segmented_sum_name);
  check.ragged(offsets, values.size(), {"out", out});
  check.input({"values", values}, {"out", out});
  const ragged_segments segments{offsets, values.size()};
  if (on.is_gpu()) {
    gpu_array_segments<T>::sum(*on.as_gpu(), values.data(), segments, out.data());
    return;
  }

  using term = stored_t<T>;
  require_good_offsets(*on.as_cpu(), segments);
  const auto fetch = [&](range terms, [[maybe_unused]] term* block) -> const term* {
    if constexpr (std::is_same_v<T, term>) {
      return &values[terms.first];
    } else {
      std::copy_n(&values[terms.first], terms.size(), block);
      return block;
    }
  };
  if (!cpu_segments<term>::sum(*on.as_cpu(), segments, {fetch, array_grain}, {out.data()})) {
    fail_integer_overflow();
  }
}

#define TALLY_INSTANTIATE(T) \
  template void sum_array_segments(any, span<const T>, const index_array&, span<sum_t<T>>);
TALLY_FOR_EACH_ELEMENT(TALLY_INSTANTIATE)

}  // namespace tally::detail
