// Owners of the system's resources.
#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <string_view>
#include <tally/core.hpp>
#include <thread>
#include <utility>

namespace tally::detail {

using clock = std::chrono::steady_clock;  // on Linux, the same for all the processes of a machine

// Throws a tally::exception that says "cannot <doing>", with errno's text.
[[noreturn]] TALLY_API void throw_system_error(std::string_view doing);

template <class Result>
Result checked(Result result, std::string_view doing) {
  if (result < 0) throw_system_error(doing);
  return result;
}

class TALLY_API descriptor {
 public:
  descriptor() = default;
  explicit descriptor(int number) : number_(number) {}
  descriptor(descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  descriptor& operator=(descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  descriptor(const descriptor&) = delete;
  ~descriptor();

  [[nodiscard]] int get() const { return number_; }
  [[nodiscard]] bool is_open() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

// Part of a file, shared with the other processes that map it. Core dumps leave it out, since
// writing one would allocate every page.
class TALLY_API shared_mapping {
 public:
  shared_mapping() = default;
  // The byte at `aligned_at` gets that alignment, a power of two.
  shared_mapping(const descriptor& file, std::size_t offset, std::size_t size,
                 std::size_t aligned_at = 0, std::size_t alignment = 1);
  shared_mapping(shared_mapping&& other) noexcept
      : data_(std::exchange(other.data_, nullptr)), size_(other.size_) {}
  shared_mapping& operator=(shared_mapping other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }
  shared_mapping(const shared_mapping&) = delete;
  ~shared_mapping();

  // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.UndefReturn): every constructor sets it
  [[nodiscard]] std::byte* data() const { return data_; }

 private:
  std::byte* data_ = nullptr;
  std::size_t size_ = 0;
};

std::size_t page_size();

constexpr std::size_t round_up(std::size_t size, std::size_t unit) {
  return (size + unit - 1) / unit * unit;
}

// A thread that takes none of the program's signals.
TALLY_API std::thread background_thread(const std::function<void()>& body);

// Writes "tally: <message>" and a newline to standard error, in one piece.
TALLY_API void tell_user(std::string_view message);

// Writes out what C's and C++'s streams have buffered.
void flush_output();

}  // namespace tally::detail
