// What the NVSHMEM tests share. They hold on any number of PEs. A check that fails goes on, since
// returning would leave the other PEs in a collective.
#pragma once

#include <gmock/gmock.h>
#include <nvshmem.h>

#include <vector>

#include "shmem/marks.hpp"

namespace tally::test {

inline int me() { return nvshmem_my_pe(); }
inline int pes() { return nvshmem_n_pes(); }
inline int next() { return (me() + 1) % pes(); }
inline int previous() { return (me() + pes() - 1) % pes(); }
inline std::size_t times_pes(std::size_t count) { return count * static_cast<std::size_t>(pes()); }

inline void finish() {
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
  EXPECT_EQ(cudaDeviceSynchronize(), cudaSuccess);
}

// An array on the symmetric heap.
template <class T>
class symmetric {
 public:
  explicit symmetric(std::size_t size = 1)
      : data_(static_cast<T*>(nvshmem_calloc(size, sizeof(T)))), size_(size) {}
  explicit symmetric(const std::vector<T>& values) : symmetric(values.size()) {
    EXPECT_EQ(cudaMemcpy(data_, values.data(), size_ * sizeof(T), cudaMemcpyDefault), cudaSuccess);
    finish();
    nvshmem_barrier_all();
  }
  ~symmetric() { nvshmem_free(data_); }
  symmetric(const symmetric&) = delete;
  symmetric& operator=(const symmetric&) = delete;

  [[nodiscard]] T* data() const { return data_; }
  [[nodiscard]] std::vector<T> values() const {
    std::vector<T> copy(size_);
    EXPECT_EQ(cudaMemcpy(copy.data(), data_, size_ * sizeof(T), cudaMemcpyDefault), cudaSuccess);
    return copy;
  }

 private:
  T* data_;
  std::size_t size_;
};

// Where a call is made.
enum class place : std::uint8_t { host, stream, thread, warp, block };
inline constexpr place places[] = {place::host, place::stream, place::thread, place::warp,
                                   place::block};

inline void PrintTo(place where, std::ostream* out) {  // NOLINT(readability-identifier-naming)
  *out << std::array{"host", "stream", "thread", "warp", "block"}[static_cast<std::size_t>(where)];
}

// Defines a type that stands for the five forms of a call.
#define TALLY_TEST_FORMS(stem)                                                    \
  struct stem {                                                                   \
    template <class... Given>                                                     \
    static void on_host(place where, Given... given) {                            \
      if (where == place::host) nvshmem_##stem(given...);                         \
      if (where == place::stream) nvshmemx_##stem##_on_stream(given..., nullptr); \
    }                                                                             \
    template <class... Given>                                                     \
    __device__ static void in_kernel(place where, Given... given) {               \
      if (where == place::thread) nvshmem_##stem(given...);                       \
      if (where == place::warp) nvshmemx_##stem##_warp(given...);                 \
      if (where == place::block) nvshmemx_##stem##_block(given...);               \
    }                                                                             \
  }

// The block has the most threads that there can be, and the warp is a short one after a whole one.
template <class Call, class... Given>
__global__ void call_in_kernel(place where, Given... given) {
  if (where != place::warp || threadIdx.x >= 32) Call::in_kernel(where, given...);
}

// Makes the call, and waits for it to return.
template <class Call, class... Given>
void call(place where, Given... given) {
  if (where == place::thread) call_in_kernel<Call><<<1, 1>>>(where, given...);
  if (where == place::warp) call_in_kernel<Call><<<1, 52>>>(where, given...);
  if (where == place::block) call_in_kernel<Call><<<1, dim3(32, 16, 2)>>>(where, given...);
  Call::on_host(where, given...);
  finish();
}

template <class Body, class... Given>
__global__ void run_in_kernel(Given... given) {
  Body()(given...);
}

// For a functor that makes calls which both the host and a thread have.
template <class Body, class... Given>
void run(place where, Given... given) {
  if (where == place::host) {
    Body()(given...);
  } else {
    run_in_kernel<Body><<<1, 1>>>(given...);
  }
  finish();
}

// Numbers that the host and a kernel can both write.
class results {
 public:
  explicit results(std::size_t size) : size_(size) {
    EXPECT_EQ(cudaMallocHost(&data_, size * sizeof(long)), cudaSuccess);
    std::fill_n(data_, size, -99);
  }
  ~results() { EXPECT_EQ(cudaFreeHost(data_), cudaSuccess); }
  results(const results&) = delete;
  results& operator=(const results&) = delete;

  [[nodiscard]] long* data() const { return data_; }
  [[nodiscard]] std::vector<long> values() const { return {data_, data_ + size_}; }

 private:
  long* data_ = nullptr;
  std::size_t size_;
};

}  // namespace tally::test
