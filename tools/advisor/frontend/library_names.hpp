// The classes and functions of the C and C++ libraries whose effects are known.
#pragma once

#include <cstdint>
#include <string_view>

namespace tally::advisor {

// Types that are lowered alike.
enum class family : std::uint8_t {
  built_in,  // not a class
  user,      // a class from outside the system's headers
  closure,   // of a lambda
  other,     // a library class of which nothing is known
  complex,
  iterator,  // a contiguous one
  owner,     // a smart pointer
  view,      // a pointer and a size
  array,
  vector,  // with strings and valarrays
  tuple,   // with pairs
  value,   // its methods touch nothing but the object and their arguments
  set,     // a value that compares or hashes its elements
  map,
  engine,  // of random numbers
  cursor,  // an iterator that is not contiguous
  bit,     // stands for an element of a vector<bool> or a bitset
  stream,
  string_stream
};

// Whether std::get names a member or an element of it.
constexpr bool has_plain_members(family kind) {
  return kind == family::tuple || kind == family::array;
}

// Of a class in namespace std.
family family_named(std::string_view name);

// Whether a method leaves its container as it is, even where it is not const.
bool only_looks(std::string_view method);

enum class routine : std::uint8_t {
  unknown,
  plain,   // library_function::pointers and ::state say all that it does
  values,  // reads its arguments, which may be library objects
  minimum,
  maximum,
  clamp,
  multiply_add,
  first_argument,
  address,
  accessor,  // as the method of the same name
  get,
  make_tuple,
  swap,
  exchange,
  stream,
  allocate,
  allocate_through,
  reallocate,
  make_owner,
  copy_bytes,
  set_bytes,
  advance,
  retreat,
  distance,
  fill,
  fill_n,
  copy,
  copy_n,
  sum,
  inner_product,
  search,
  permute
};

struct library_function {
  routine does = routine::unknown;
  // A letter for each argument, of which the last repeats, says what is done through a pointer:
  // r reads the array, w writes to it, u does both, s sets one object, m reads and changes one,
  // v does nothing, and n is known only for a null pointer.
  std::string_view pointers;
  std::string_view state;  // that it changes besides
};

// Of a function in the global namespace or in std, or of a builtin.
library_function function_named(std::string_view name, bool is_in_std);

}  // namespace tally::advisor
