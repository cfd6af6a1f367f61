// The body of tally::buffer, over untyped memory. Only <tally/core.hpp> includes it, at its end.
#pragma once

namespace tally::detail {

class TALLY_API allocation {
 public:
  // Copies `values`, or fills with zeros if that is null.
  allocation(any on, index_t count, std::size_t element_size, std::size_t alignment,
             const void* values);
  ~allocation();
  allocation(const allocation&) = delete;
  allocation& operator=(const allocation&) = delete;

  [[nodiscard]] void* data() const { return data_; }
  [[nodiscard]] index_t count() const { return count_; }
  void copy_to_host(void* destination) const;

 private:
  any on_;
  index_t count_;
  std::size_t bytes_ = 0;
  void* block_ = nullptr;  // as it came from the allocator
  void* data_ = nullptr;   // aligned, inside the block
};

// Throws unless `on` can read and write the memory at `address`, which `call` was given.
TALLY_API void require_reachable(any on, const void* address, const char* call);

// Between the host and memory that `on` can reach, either way. It blocks.
TALLY_API void copy_bytes(any on, const char* call, void* destination, const void* source,
                          std::size_t bytes);

[[noreturn]] TALLY_API void throw_out_of_host_memory(std::size_t bytes);

[[noreturn]] TALLY_API void throw_null_array(index_t size);

// Throws unless it is an array: a span may hold any pointer and size.
template <array Array>
span<const element_t<Array>> span_of(const Array& values) {
  const span<const element_t<Array>> all(std::data(values), whole_count(std::size(values)).get());
  if (all.size() > 0 && all.data() == nullptr) throw_null_array(all.size());
  return all;
}

}  // namespace tally::detail

namespace tally {

template <class T>
buffer<T>::buffer(any on, detail::whole_count size)
    : memory_(
          std::make_unique<detail::allocation>(on, size.get(), sizeof(T), alignof(T), nullptr)) {}

template <class T>
template <array Array>
  requires std::same_as<element_t<Array>, T>
buffer<T>::buffer(any on, const Array& values)
    : memory_(std::make_unique<detail::allocation>(on, detail::span_of(values).size(), sizeof(T),
                                                   alignof(T), std::data(values))) {}

template <class T>
buffer<T>::buffer(any on, std::initializer_list<T> values) : buffer(on, detail::span_of(values)) {}

template <class T>
T* buffer<T>::data() {
  return memory_ ? static_cast<T*>(memory_->data()) : nullptr;
}

template <class T>
const T* buffer<T>::data() const {
  return memory_ ? static_cast<const T*>(memory_->data()) : nullptr;
}

template <class T>
index_t buffer<T>::size() const {
  return memory_ ? memory_->count() : 0;
}

template <class T>
std::vector<T> buffer<T>::to_host() const {
  // std::vector<bool> packs its bits, so bytes cannot be copied into it.
  using stored = std::conditional_t<std::is_same_v<T, bool>, unsigned char, T>;
  const auto count = static_cast<std::size_t>(size());
  std::vector<stored> values;
  try {
    values.resize(count);
  } catch (const std::bad_alloc&) {
    detail::throw_out_of_host_memory(count * sizeof(T));
  }
  if (memory_) memory_->copy_to_host(values.data());
  if constexpr (std::is_same_v<T, bool>) {
    return {values.begin(), values.end()};
  } else {
    return values;
  }
}

}  // namespace tally
