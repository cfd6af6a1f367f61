// The parameter that takes a count of any type, and checks it.
#pragma once

#include <tally/detail/core/bits.hpp>

namespace tally::detail {

// A whole number in floating point, such as 1e10, is a count too.
template <class T>
concept countable =
    std::is_arithmetic_v<T> || (std::is_enum_v<T> && std::is_convertible_v<T, index_t>);

class TALLY_API whole_count {
 public:
  template <countable Count>
  whole_count(Count count) : count_(checked(static_cast<long double>(count))) {}

  [[nodiscard]] index_t get() const { return count_; }

 private:
  // A long double holds every 64-bit integer on the platforms that tally supports.
  static index_t checked(long double count);

  index_t count_;
};

// The same, as a member of a struct of options, which reads as a number.
class count_option {
 public:
  template <countable Count>
  count_option(Count count) : count_(whole_count(count).get()) {}

  operator index_t() const { return count_; }

 private:
  index_t count_;
};

}  // namespace tally::detail
