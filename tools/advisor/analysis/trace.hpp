// What one function does, as a list of accesses to memory with symbolic addresses.
//
// A symbol stands for one value each time that its place in the code is passed, as in SSA form, so
// a fact about symbols never goes stale. Numbers are polynomials of symbols, and pointers are
// locations.
#pragma once

#include <map>

#include "analysis/algebra/interner.hpp"
#include "analysis/algebra/polynomial.hpp"
#include "model/program.hpp"

namespace tally::advisor {

enum class symbol_kind : std::uint8_t {
  // These are equal when their operands are.
  input,           // the value of parameter number `detail`
  load,            // of location `left`, when its memory had version `detail`
  quotient,        // left / detail, rounded towards zero
  floor_quotient,  // left / detail, rounded down
  remainder,       // left % right
  minimum,         // of left and right
  maximum,
  choice,    // left if `if_true` holds, or right if `if_false` does
  function,  // of left and right, and named by `detail`
  distance,  // from location `right` to location `left`
  wrapped,   // left, which is negative, as an unsigned number

  // Each of these is new.
  iteration,   // how many iterations of a loop came before this one
  sweep,       // the same, for a loop in a callee or in a library
  carried,     // a variable's value at the top of a loop
  guess,       // a choice whose conditions are not fully known
  opaque,      // any value
  allocation,  // a pointer to new memory
  foreign,     // a pointer from code that is not seen
  merged       // one of several pointers, where paths meet at join number `left`
};

struct symbol {
  symbol_kind kind = symbol_kind::opaque;
  id left = none;
  id right = none;
  std::int64_t detail = 0;
  id if_true = none;
  id if_false = none;

  bool operator==(const symbol&) const = default;
};

// What is learnt of a symbol after it is made.
struct symbol_notes {
  id varies_in = none;      // the innermost loop in which it takes several values
  id rewritten_in = none;   // of a load: the innermost loop around it that writes its location
  id equals = none;         // of a carried value that steps evenly: a number, by the iteration
  id alone = none;          // the number that is just this symbol
  id handle = none;         // of a load: through which its location was reached
  std::vector<id> sources;  // of a merged pointer: a location for each path, or none for null
};

enum class step_kind : std::uint8_t {
  // Roots
  variable,  // `which` is the variable
  pointee,   // the memory that symbol `which` points into
  hidden,    // the state that program::texts[which] names

  // Steps from a parent
  index,  // `which` is a number, and so is `extent`, for a row of an array of arrays
  range,  // in a cover: the indices from `which` to `extent`
  field,  // `which` is the field
  part    // somewhere within
};

// A root, or one step into another location.
struct location {
  step_kind kind = step_kind::variable;
  id parent = none;
  id which = none;
  id extent = none;
  id type = none;
  bool is_on_heap = false;

  bool operator==(const location&) const = default;
};

// A fact that holds where an access runs. `none` is the fact that always holds.
struct condition {
  enum class form : std::uint8_t { at_least_zero, zero, both, either, bounds };

  form shape = form::both;
  id left = none;  // a number, a condition, or for `bounds` the loop whose bounds these are
  id right = none;

  bool operator==(const condition&) const = default;
};

std::size_t hash_value(const symbol& s);
std::size_t hash_value(const location& l);
std::size_t hash_value(const condition& c);

// A number, a pointer, or neither, as a floating value and the null pointer are.
struct value {
  id number = none;
  id pointer = none;
  id handle = none;

  bool operator==(const value&) const = default;
};

// What held a pointer on its way to an access. Reports name memory by these.
struct handle {
  id holder = none;  // a location
  id since = none;   // the access that stored it
  id depth = 0;      // of the location that it pointed to
  id previous = none;
  id reached_by = none;  // the handle of a holder that is no variable
};

// Memory that was written on every path to some point. They form lists, newest first.
struct cover {
  id location = none;
  id since = none;  // the first access that it took to write it all
  id next = none;
  value stored;
  std::int64_t version = 0;  // of that memory, just after
};

enum class access_kind : std::uint8_t { read, write, update, unknown, stop, nothing };

struct access {
  access_kind kind = access_kind::read;
  operation op = operation::plain;  // of an update that could be a reduction
  std::uint8_t calls = 0;           // that lead to it, up to a limit
  bool is_covered : 1 = false;      // the callee wrote it before it read it
  bool is_conditional : 1 = false;  // some test in its loop or in the callee leads to it
  id location = none;               // for `unknown`, the text that says what must be known
  id guard = none;
  id handle = none;
  id covers = none;  // of its root, just before
  id stored = none;  // a number or a pointer, as its type is. For `unknown`, a function not traced.
  id loop = none;
  id node = none;  // in this function: the access, or the call that leads to it
  span origin;     // the access itself

  [[nodiscard]] bool is_in_callee() const { return calls > 0; }
  [[nodiscard]] bool touches_memory() const { return kind <= access_kind::update; }
  [[nodiscard]] bool reads() const {
    return kind == access_kind::read || kind == access_kind::update;
  }
  [[nodiscard]] bool writes() const {
    return kind == access_kind::write || kind == access_kind::update;
  }
};

enum class trip_count : std::uint8_t { known, unknown, cut_short };

// Its accesses are those of its condition, body and step.
struct traced_loop {
  id node = none;
  id parent = none;
  id end_loop = none;  // those nested in it come just after it, and before this
  id first_access = 0;
  id end_access = 0;
  id first_symbol = 0;
  id iteration = none;  // a symbol
  id outer_guard = none;
  id bounds = none;          // a condition that holds in its body, and that its test only implies
  id counter = none;         // a root
  id last_iteration = none;  // a number, if its counter steps by one
  trip_count count = trip_count::unknown;
  id exit = none;                              // a node that leaves it early
  id label = none;                             // a node
  std::vector<id> stepped;                     // the other roots that change by a fixed step
  std::vector<std::pair<id, id>> last_covers;  // by root, at the end of an iteration

  [[nodiscard]] id last_covers_of(id root) const {
    const auto found = std::ranges::lower_bound(last_covers, std::pair(root, none));
    return found != last_covers.end() && found->first == root ? found->second : none;
  }
};

struct root_notes {
  id declared_in = none;  // a loop
  bool is_declared = false;
  bool has_escaped = false;    // it may be reached through a pointer that is not traced to it
  bool is_restricted = false;  // a `restrict` variable points into it
};

struct call_site {
  id callee = none;
  id node = none;
  id loop = none;
  short_list<id> pointers;  // for each argument, a location or none
  id first_access = 0;      // of those that the callee makes
  id end_access = 0;
};

using location_path = short_list<id, 6>;

class trace {
 public:
  trace(const program& whole, id which);

  const program* code;
  id function;
  interner<polynomial> numbers;
  interner<symbol> symbols;
  interner<location> locations;
  interner<condition> conditions;
  table<symbol_notes> notes;
  table<handle> handles;
  table<cover> covers;
  table<access> accesses;
  table<traced_loop> loops;
  std::vector<call_site> calls;
  // Aggregates with pointers in them, of which it makes second copies.
  std::vector<id> copied_types;
  // Locations whose pointers may be set by other means than the stores among `accesses`.
  std::vector<id> exposed_places;
  // By merged symbol, the handle of each of its sources, unless it is carried round a loop.
  std::map<id, short_list<id>> chosen_handles;
  bool has_labels = false;

  id add(const symbol& s);
  id fresh(symbol s);
  id add(const location& l);
  // An invalid polynomial becomes an opaque number.
  id number(const polynomial& p);
  id number(std::int64_t constant);
  id number_of(id symbol);
  id opaque_number() { return number_of(fresh({symbol_kind::opaque})); }
  // To element 0 of what the symbol points into.
  id pointer_of(id symbol, id element_type);
  id at_least_zero(const polynomial& p);
  id both(id a, id b);
  id either(id a, id b);

  [[nodiscard]] id root_of(id location) const { return lineage_[location].root; }
  [[nodiscard]] id depth_of(id location) const { return lineage_[location].depth; }
  [[nodiscard]] root_notes& about_root(id location) { return lineage_[root_of(location)].notes; }
  [[nodiscard]] const root_notes& about_root(id location) const {
    return lineage_[root_of(location)].notes;
  }
  // From the root.
  [[nodiscard]] location_path path_of(id location) const;
  // The variable at a location's root, or none.
  [[nodiscard]] id variable_of(id location) const {
    const auto& root = locations[root_of(location)];
    return root.kind == step_kind::variable ? root.which : none;
  }
  // The symbol that a location's root is the pointee of, if it is of that kind, or none.
  [[nodiscard]] id pointer_behind(id location, symbol_kind kind) const {
    const auto& root = locations[root_of(location)];
    return root.kind == step_kind::pointee && symbols[root.which].kind == kind ? root.which : none;
  }
  [[nodiscard]] const type& type_of(id location) const;
  // Whether it is this function's copy of an aggregate that was passed by value.
  [[nodiscard]] bool is_copy_of_argument(id location) const;
  // Whether it lies in storage that a move or a swap hands to another container.
  [[nodiscard]] bool is_on_heap(id location) const;
  // Whether it is `*p`, for a parameter p.
  [[nodiscard]] bool is_out_parameter(id location) const;
  // Whether it is reached as `p->x` is, and not as `p[i].x`.
  [[nodiscard]] bool is_in_lone_object(id location) const;
  // False only if their roots or their fields differ.
  [[nodiscard]] bool may_touch(id a, id b) const;
  // Whether an index means the same in arrays of these two types.
  [[nodiscard]] bool same_layout(id type_a, id type_b) const;

  // Whether it depends on a value that the code does not decide.
  [[nodiscard]] bool has_unknown(const polynomial& p) const;

  // Any loop is inside `none`, which stands for the whole function.
  [[nodiscard]] bool is_inside(id inner, id outer) const {
    return outer == none || (inner >= outer && inner < loops[outer].end_loop);
  }
  // These answer for a loop that has been traced to its end.
  [[nodiscard]] bool symbol_varies(id symbol, id loop) const {
    return notes[symbol].varies_in != none && is_inside(notes[symbol].varies_in, loop);
  }
  [[nodiscard]] bool is_rewritten(id load, id loop) const {
    return notes[load].rewritten_in != none && is_inside(notes[load].rewritten_in, loop);
  }
  [[nodiscard]] bool varies(const polynomial& p, id loop) const;
  [[nodiscard]] bool location_varies(id location, id loop) const;
  [[nodiscard]] bool condition_varies(id fact, id loop) const;
  // Whether a pointer in a member leads to it, and each iteration takes another object's.
  [[nodiscard]] bool is_behind_member(id location, id loop) const;
  // Whether each iteration has its own: or with `none`, each call.
  [[nodiscard]] bool is_born_in(id location, id loop) const;

  // Once nothing more will be added.
  void shrink_to_fit();
  // Once tracing has ended, these put every counter in terms of its loop's iteration.
  void resolve_counters();
  [[nodiscard]] polynomial resolved(id number) const;
  // The same, and quicker, for the number of a step.
  [[nodiscard]] const polynomial& subscript(id number) const {
    return numbers[number < subscripts_.count() ? subscripts_[number] : number];
  }

 private:
  struct lineage {
    id root = none;
    id depth = 0;
    root_notes notes;
  };

  void for_each_table(auto&& visit);
  bool is_born_in(id location, id loop, short_list<id>& seen) const;

  std::array<id, 2> zero_and_one_{none, none};
  table<lineage> lineage_;
  table<id> subscripts_;
};

}  // namespace tally::advisor
