// A loop for each pattern with each join.
#include <iterator>
#include <utility>

#include "formula/kernel_loop.hpp"
#include "formula/patterns.hpp"

namespace tally::cli {
namespace {

template <stage Stage>
TALLY_DETAIL_LOOP_LAYER double apply(double v, double k) {
  if constexpr (Stage == stage::scale) return rule<operation::multiply>(v, k);
  if constexpr (Stage == stage::shift) return rule<operation::add>(v, k);
  if constexpr (Stage == stage::square) return rule<operation::multiply>(v, v);
  if constexpr (Stage == stage::abs) return rule<operation::abs>(v);
  if constexpr (Stage == stage::divide_into) return rule<operation::divide>(k, v);
  if constexpr (Stage == stage::less) return rule<operation::less>(v, k);
  if constexpr (Stage == stage::less_equal) return rule<operation::less_equal>(v, k);
  if constexpr (Stage == stage::greater) return rule<operation::greater>(v, k);
  if constexpr (Stage == stage::greater_equal) return rule<operation::greater_equal>(v, k);
  return v;
}

template <std::size_t Pattern, std::size_t Join, class = std::make_index_sequence<max_stages>>
struct fused;

template <std::size_t Pattern, std::size_t Join, std::size_t... Stage>
struct fused<Pattern, Join, std::index_sequence<Stage...>> {
  TALLY_DETAIL_LOOP_LAYER static double at(const double* a, const double* b, const double* /*c*/,
                                           const double* k, int i) {
    double v = a[i];
    ((v = apply<patterns[Pattern][Stage]>(v, k[Stage])), ...);
    constexpr join last = joins[Join];
    if constexpr (last == join{}) {
      return v;
    } else {
      return last.swapped ? rule<last.op>(b[i], v) : rule<last.op>(v, b[i]);
    }
  }
};

template <std::size_t... I>
constexpr auto make_table(std::index_sequence<I...>) {
  return std::array{
      kernel_loop<fused<I / std::size(joins), I % std::size(joins)>, true>::kernels...};
}

}  // namespace

kernel_set fused_kernels(std::size_t pattern_index, std::size_t join_index) {
  static constexpr auto table =
      make_table(std::make_index_sequence<std::size(patterns) * std::size(joins)>{});
  return table.at(pattern_index * std::size(joins) + join_index);
}

}  // namespace tally::cli
