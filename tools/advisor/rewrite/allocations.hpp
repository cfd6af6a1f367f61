// Follows a pointer back to where its array was made, and says the length in the loop's own terms.
#pragma once

#include "rewrite/places.hpp"

namespace tally::advisor {

// Where the whole program changes each variable and each field.
class store_index {
 public:
  explicit store_index(const subject& all);

  // Assignments, updates, and the taking of its address.
  [[nodiscard]] std::span<const site> of(const area& place) const;

 private:
  table<std::vector<site>> variables_;
  table<std::vector<site>> fields_;
};

struct array_length {
  polynomial count;
  span origin;
};

// Of the array at whose start that area begins. It holds for every caller, or there is none.
std::optional<array_length> length_of(id area, const subject& all, const store_index& stores,
                                      site loop, places& names);

}  // namespace tally::advisor
