// The parameter that takes a count or a range, and checks it.
#pragma once

#include <tally/core.hpp>

namespace tally::detail {

class TALLY_API index_set {
 public:
  // A whole number in floating point, such as 1e10, is a count too.
  template <class Count>
    requires(std::is_arithmetic_v<Count> ||
             (std::is_enum_v<Count> && std::is_convertible_v<Count, index_t>))
  index_set(Count count) : indices_{0, checked_count(static_cast<long double>(count))} {}
  index_set(index_t first, index_t last) : index_set(range{first, last}) {}
  index_set(range indices);

  [[nodiscard]] range get() const { return indices_; }

 private:
  // A long double holds every 64-bit integer on the platforms that tally supports.
  static index_t checked_count(long double count);

  range indices_;
};

}  // namespace tally::detail
