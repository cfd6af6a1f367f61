// A loop for each rule.
#include "formula/kernel_loop.hpp"

namespace tally::cli {
namespace {

template <operation Op>
struct plain {
  TALLY_DETAIL_LOOP_LAYER static double at(const double* a, const double* b, const double* c,
                                           const double* /*k*/, int i) {
    constexpr std::size_t operands = traits(Op).operands;
    return rule<Op>(a[i], operands > 1 ? b[i] : 0, operands > 2 ? c[i] : 0);
  }
};

struct fill {
  TALLY_DETAIL_LOOP_LAYER static double at(const double* /*a*/, const double* /*b*/,
                                           const double* /*c*/, const double* k, int /*i*/) {
    return k[0];
  }
};

}  // namespace

kernel_set plain_kernels(operation op) {
#define TALLY_FORMULA_KERNELS(name, ...) kernel_loop<plain<operation::name>, false>::kernels,
  static constexpr std::array table{TALLY_FORMULA_RULES(TALLY_FORMULA_KERNELS)};
#undef TALLY_FORMULA_KERNELS
  return table.at(static_cast<std::size_t>(op));
}

kernel_set fill_kernels() { return kernel_loop<fill, true>::kernels; }

}  // namespace tally::cli
