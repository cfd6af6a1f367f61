// A PE's part of many sums, as the library takes it. Segments and scatters both come to this.
#pragma once

#include <tally/detail/across/names.hpp>
#include <tally/detail/across/own_indices.hpp>
#include <tally/reduce/segments.hpp>
#include <tally/team.hpp>

namespace tally::detail {

// Terms have positions, which run on from one segment to the next.
struct part_shape {
  range segments;      // as the whole team numbers them
  index_t length = 0;  // of each, unless there are offsets
  ragged_segments ragged{};

  [[nodiscard]] TALLY_DETAIL_INLINE bool is_ragged() const { return ragged.offsets.size > 0; }

  // Where this PE's k-th segment starts.
  [[nodiscard]] TALLY_DETAIL_INLINE index_t start(index_t k) const {
    return is_ragged() ? ragged.offsets[k] : k * length;
  }

  static part_shape of(const ragged_segments& ragged) { return {{0, ragged.count()}, 0, ragged}; }
};

template <class T>
struct part {
  part_shape shape;
  span<sum_t<T>> out;
  bool adds = false;  // as in segment_output

  // The terms lie in `values`, by position or where `order` says. Or else `fill` writes them to a
  // block in the executor's memory.
  const T* values = nullptr;
  index_array order;
  std::function<void(range positions, T* block)> fill;
  // A faster way to the whole sum of the k-th segment, if there is one.
  std::function<long_sum<sum_t<T>>(index_t k)> sum_of;
};

// With a part for each output. The library has it for elements and for stored terms. If an attempt
// has failed, it only throws.
template <class T>
TALLY_API void sum_parts(collective& call, any on, span<const part<T>> parts);

// `describe(own)` checks the arguments, and fills in this PE's part.
template <class T, class Describe>
void sum_described(const team& members, any on, const char* name, const Describe& describe) {
  const std::string full_name = sum_name<T>(name);
  collective call(members, full_name);
  part<T> own;
  call.attempt([&] { describe(own); });
  sum_parts<T>(call, on, {&own, 1});
}

// A place says which indices a position stands for, and stores the function's result for them.
#ifdef __CUDACC__
template <class F, class Place>
struct device_storer {
  F f;
  Place place;

  __device__ void operator()(index_t position) const {
    if constexpr (Place::has_segments) {
      place.store(position, f(place.segment(position), place.index(position)));
    } else {
      place.store(position, f(place.index(position)));
    }
  }
};
#else
template <class F, class Place>
struct device_storer;
#endif

inline namespace TALLY_DETAIL_COMPILER {

template <executor On, class F, class Place>
void store_results(On on, range positions, const F& f, const Place& place) {
  on_back_end(on, [&]<class BackEnd>(BackEnd where) {
    if constexpr (std::is_same_v<BackEnd, cpu>) {
      const auto& host_f = host_half(f);
      for_each_on_cpu(where, positions, [&host_f, place](index_t position) {
        if constexpr (Place::has_segments) {
          place.store(position, host_f(place.segment(position), place.index(position)));
        } else {
          place.store(position, host_f(place.index(position)));
        }
      });
    } else {
      with_device_half<On>(f, [&]<class DeviceF>(const DeviceF& device_f) {
        for_each_on_gpu(where, positions, device_storer<DeviceF, Place>{device_f, place});
      });
    }
  });
}

}  // namespace TALLY_DETAIL_COMPILER
}  // namespace tally::detail
