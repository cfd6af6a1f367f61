// The memory behind tally::bins: a long accumulator for each bin, which takes atomic additions.
//
// Threads that add to one word wait for each other. So a few bins are kept in several copies, and
// each thread keeps to one.
#pragma once

#include <tally/detail/exact/atomic_sum.hpp>
#include <tally/detail/segments/arguments.hpp>
#include <tally/team.hpp>

namespace tally::detail {

// Counts the threads of the process, in the order that they first ask.
TALLY_API unsigned thread_number() noexcept __attribute__((const));

[[noreturn]] TALLY_API void throw_gpu_bins_on_cpu();

template <class Sum>
struct bin_table {
  long_sum<Sum>* sums = nullptr;  // copy by copy
  index_t count = 0;
  unsigned copies = 1;      // a power of two
  fault* record = nullptr;  // only on a GPU

  [[nodiscard]] TALLY_DETAIL_INLINE long_sum<Sum>& at(unsigned copy, index_t bin) const {
    return sums[copy * count + bin];
  }

  template <class Term>
  TALLY_DETAIL_INLINE void add(index_t bin, const Term& term) const {
    require_term_for<Sum>(term);
    if (bin < 0 || bin >= count) {
      refuse(record, bin, count);
      return;
    }
    const atomic_sum<Sum> sink(at(spreader() & (copies - 1), bin));
    enter(term, sink);
  }

  // A word of the bin's sum. The copies' limbs are far from full, so they add without carries.
  [[nodiscard]] TALLY_DETAIL_INLINE std::int64_t word(index_t bin, int k) const {
    std::int64_t total = 0;
    for (unsigned copy = 0; copy < copies; ++copy) total += at(copy, bin).word[k];
    return total;
  }

 private:
#ifdef __CUDA_ARCH__
  TALLY_DETAIL_INLINE static unsigned spreader() {
    return threadIdx.x + 37 * (blockIdx.x + blockIdx.y + threadIdx.y);
  }

  __host__ __device__ __attribute__((noinline)) static void refuse(fault* record, index_t bin,
                                                                   index_t count) {
    if (record == nullptr) __trap();
    report(*record, {fault_kind::bin, bin, 0, count});
  }
#else
  [[nodiscard]] TALLY_DETAIL_INLINE unsigned spreader() const {
    if (record != nullptr) throw_gpu_bins_on_cpu();
    return thread_number();
  }

  TALLY_DETAIL_INLINE static void refuse(fault* /*record*/, index_t bin, index_t count) {
    throw_fault({fault_kind::bin, bin, 0, count});
  }
#endif
};

// What the PEs of a team have had in common since their last merge.
struct merged_bins;

template <class Sum>
class TALLY_API bin_store {
 public:
  bin_store() = default;
  bin_store(any on, index_t count);

  [[nodiscard]] index_t size() const { return table().count; }
  [[nodiscard]] bin_table<Sum> table() const { return memory_ ? table_ : bin_table<Sum>{}; }

  void round_to(span<Sum> out) const;
  [[nodiscard]] std::vector<accumulator<Sum>> to_host() const;
  void clear();
  void merge(const team& members);

 private:
  // Freeing the memory waits for the GPU, so that comes before the record's release.
  struct owned {
    std::shared_ptr<fault> record;
    allocation sums;
    std::shared_ptr<merged_bins> merged;

    owned(std::shared_ptr<fault> faults, any on, index_t count)
        : record(std::move(faults)), sums(on, count, sizeof(long_sum<Sum>), 1, nullptr) {}
  };

  any on_;
  std::unique_ptr<owned> memory_;
  bin_table<Sum> table_;
};

}  // namespace tally::detail
