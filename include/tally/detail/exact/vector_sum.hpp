// Adds arrays of terms to a long accumulator on the CPU's vector units.
#pragma once

#include <tally/detail/exact/long_sum.hpp>

namespace tally::detail {

// Partial sums by exponent, for blocks whose terms span too many binades to add in registers.
// It is zeroed on first use, since most sums never need it.
struct exponent_table {
  static constexpr int bins = 128;  // of 16 binades each
  // Neighbouring terms go to different copies, so a run in one bin does not wait on its own stores.
  static constexpr int copies = 8;

  alignas(64) double part[bins][copies][2];  // the high and low parts of the scaled terms
  int terms = 0;
};

// One thread's sum.
template <real T>
class TALLY_API vector_sum {
 public:
  vector_sum() {}  // NOLINT(modernize-use-equals-default): `{}` would then zero the table

  void add(const T* terms, index_t count);
  void add_products(const T* a, const T* b, index_t count);
  const long_sum<T>& total();

 private:
  long_sum<T> sum_{};
  exponent_table table_;
};

extern template class vector_sum<float>;
extern template class vector_sum<double>;

}  // namespace tally::detail
