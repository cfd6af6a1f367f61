// Adds arrays of terms to a long accumulator on the CPU's vector units.
#pragma once

#include <tally/detail/exact/long_sum.hpp>

namespace tally::detail {

// Sums of significands by sign and exponent, for terms that span too many binades to add in
// registers. It is zeroed on first use, since most sums never need it.
struct exponent_table {
  static constexpr int shift = 54;  // a double's bits above this are its bin: four binades
  static constexpr int bins = 1 << (64 - shift);
  // Neighbouring terms go to different copies, so a run in one bin does not wait on its own stores.
  static constexpr int copies = 4;

  // The padding keeps a bin's copies from lying 4 KB apart, which x86 cores mistake for one
  // address.
  alignas(64) std::uint64_t significands[copies][bins + 8];
  bool in_use = false;
};

// How the next block will be added: as suited the last one.
struct block_plan {
  int levels = 1;        // doubles to split each term over
  int unit = 0;          // the exponent of the lowest level's last place
  int table_blocks = 0;  // blocks to add to the table before trying that
};

template <real T>
struct vector_sum_state {
  long_sum<T> sum{};
  block_plan for_terms;
  block_plan for_errors;  // of rounded products
  exponent_table table;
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
  vector_sum_state<T> state_;
};

extern template class vector_sum<float>;
extern template class vector_sum<double>;

}  // namespace tally::detail
