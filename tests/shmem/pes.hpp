// What the OpenSHMEM tests share. They hold on any number of PEs. A check that fails goes on, since
// returning would leave the other PEs in a collective.
#pragma once

#include <gmock/gmock.h>
#include <shmem.h>

#include <vector>

#include "shmem/marks.hpp"

namespace tally::test {

inline int me() { return shmem_my_pe(); }
inline int pes() { return shmem_n_pes(); }
inline int next() { return (me() + 1) % pes(); }
inline int previous() { return (me() + pes() - 1) % pes(); }

// An array of zeros on the symmetric heap.
template <class T>
class symmetric {
 public:
  explicit symmetric(std::size_t size = 1)
      : data_(static_cast<T*>(shmem_calloc(size, sizeof(T)))), size_(size) {}
  explicit symmetric(const std::vector<T>& values) : symmetric(values.size()) {
    std::ranges::copy(values, data_);
    shmem_barrier_all();
  }
  ~symmetric() { shmem_free(data_); }
  symmetric(const symmetric&) = delete;
  symmetric& operator=(const symmetric&) = delete;

  [[nodiscard]] T* data() const { return data_; }
  T& operator[](std::size_t k) const { return data_[k]; }
  [[nodiscard]] std::vector<T> values() const { return {data_, data_ + size_}; }

 private:
  T* data_;
  std::size_t size_;
};

// Counts on both sides of each size at which the runtime changes its method.
constexpr std::size_t counts[] = {1, 3, 8, 9, 300, 2049, 70'001};

}  // namespace tally::test
