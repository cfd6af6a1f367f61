// Whether two differently named arrays are the same memory. It follows both back together, through
// joins and callers, so it sees that pointers which are only ever swapped stay apart.
#pragma once

#include "analysis/rules/origins.hpp"

namespace tally::advisor {

struct relation {
  closeness level = closeness::apart;
  // Besides, the first may start exactly this many elements after the second.
  short_list<std::int64_t, 2> offsets;
  id element_type = none;
  span call;  // that brings them together, if one does

  void include(const relation& other);
};

class aliasing {
 public:
  explicit aliasing(const traces& all) : origins_(all) {}

  // Of the arrays that hold two locations with different roots.
  relation between(const trace& t, id a, id b);
  closeness within_cell(const trace& t, id location) { return origins_.within_cell(t, location); }

 private:
  // To element `index` of `array`, or with no index, to its start.
  struct pointer {
    const trace* in = nullptr;
    id array = none;
    id index = none;
    id type = none;

    static pointer to(const trace& t, id location);
    [[nodiscard]] const location& root() const { return in->locations[in->root_of(array)]; }
    [[nodiscard]] id behind(symbol_kind kind) const { return in->pointer_behind(array, kind); }
  };
  using key = std::array<id, 4>;
  struct finding {
    enum class state : std::uint8_t { open, known, known_as_outermost };

    relation found;
    id search = none;  // that last met the pair
    state is = state::open;
  };

  relation relate(const pointer& a, const pointer& b);
  relation relate_starts(const pointer& a, const pointer& b);
  relation follow(const pointer& a, const pointer& b);
  relation through_join(const pointer& a, const pointer& b);
  relation through_callers(const pointer& a, const pointer& b);
  relation through_holders(const pointer& a, const pointer& b);
  static relation within_root(const pointer& a, const pointer& b);
  static std::optional<std::int64_t> gap(const pointer& a, id i, const pointer& b, id j);

  origins origins_;
  interner<key> pairs_;
  table<finding> findings_;
  id search_ = 0;
  bool is_outermost_ = false;
  bool has_looped_ = false;
};

}  // namespace tally::advisor
