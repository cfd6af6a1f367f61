// Owns the objects behind a program's handles, and tells a stale or made-up handle from a live one.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <vector>

namespace tally::detail::shmem {

// A handle is its slot's number, from 1, plus `capacity` for each time that the slot was reused.
template <class Handle, class T>
class handle_table {
 public:
  // Pages of calloc's take no memory until they are used.
  handle_table() : slots_(static_cast<slot*>(std::calloc(capacity, sizeof(slot))), std::free) {
    if (!slots_) throw std::bad_alloc();
  }
  ~handle_table() {
    remove_if([](Handle /*handle*/, const T& /*item*/) { return true; });
  }
  handle_table(const handle_table&) = delete;
  handle_table& operator=(const handle_table&) = delete;

  // Null if it is full.
  Handle add(std::unique_ptr<T> item) {
    const std::scoped_lock lock(mutex_);
    if (spare_.empty() && used_ == capacity) return nullptr;
    if (spare_.empty()) spare_.push_back(used_++);
    const std::uintptr_t number = spare_.back();
    spare_.pop_back();
    slots_[number % capacity] = {number, item.release()};
    return handle_for(number);
  }

  // It takes no lock: a thread that has a live handle has already synchronized with its maker.
  [[nodiscard]] T* find(Handle handle) const {
    const auto number = reinterpret_cast<std::uintptr_t>(handle);
    const slot& found = slots_[number % capacity];
    return found.number == number ? found.item : nullptr;
  }

  void remove(Handle live) {
    const std::scoped_lock lock(mutex_);
    vacate(slots_[reinterpret_cast<std::uintptr_t>(live) % capacity]);
  }

  template <class Predicate>
  void remove_if(const Predicate& goes) {
    const std::scoped_lock lock(mutex_);
    for (std::size_t k = 1; k < used_; ++k) {
      slot& each = slots_[k];
      if (each.item != nullptr && goes(handle_for(each.number), *each.item)) vacate(each);
    }
  }

 private:
  static constexpr std::size_t capacity = 1 << 16;

  struct slot {
    std::uintptr_t number;
    T* item;
  };

  static Handle handle_for(std::uintptr_t number) {
    return reinterpret_cast<Handle>(number);  // NOLINT(performance-no-int-to-ptr): never followed
  }

  void vacate(slot& taken) {
    delete taken.item;
    taken.item = nullptr;
    spare_.push_back(taken.number + capacity);
  }

  std::unique_ptr<slot[], void (*)(void*)> slots_;
  std::mutex mutex_;
  std::size_t used_ = 1;
  std::vector<std::uintptr_t> spare_;
};

}  // namespace tally::detail::shmem
