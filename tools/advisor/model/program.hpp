// A program in a few kinds of node, which is all that the analysis knows of C, C++ and their
// libraries. The front end lowers each file to it, and Clang's tree is freed before the next.
#pragma once

#include <span>

#include "model/source.hpp"

namespace tally::advisor {

enum class type_kind : std::uint8_t {
  nothing,   // void
  integer,   // with bool, characters and enumerations
  pointer,   // with references, std::span, smart pointers and contiguous iterators
  floating,  // with complex numbers
  aggregate  // arrays, structs and containers
};

// One for each canonical type, without qualifiers, across all files.
struct type {
  type_kind kind = type_kind::nothing;
  bool is_unsigned = false;
  bool is_bool = false;
  bool only_floating = false;      // an aggregate with no integer or pointer in it
  std::int64_t bytes = 0;          // 0 if unknown
  id pointee = none;               // of a pointer
  std::vector<id> pointer_fields;  // of an aggregate, at any depth, but for what containers own
  std::vector<id> element_types;   // of the arrays and containers in it, if they hold pointers

  [[nodiscard]] bool has_pointers_inside() const {
    return !pointer_fields.empty() || !element_types.empty();
  }
};

enum class storage : std::uint8_t { parameter, local, temporary, global, per_thread };

// A static local is a global. One with external linkage is the same variable in every file.
struct variable {
  std::string name;  // empty for a temporary, and `this` for a method's first parameter
  id type = none;
  id function = none;  // that declares it, unless it is a global
  id scope = none;     // of a global: the text before `::` in its full name
  storage kept = storage::local;
  bool is_restrict = false;
  bool is_reference = false;  // it is lowered to a pointer, as `this` is
  bool is_external = false;   // files that were not given can name it
};

struct field {
  std::string name;  // empty for a base class
  bool is_restrict = false;
};

// program::fields starts with the size of any container or span.
inline constexpr id size_field = 0;

enum class operation : std::uint8_t {
  plain,  // no operation
  add,    // a pointer is the left operand, and moves by elements
  subtract,
  multiply,
  divide,
  remainder,
  shift_left,
  shift_right,
  bit_and,
  bit_or,
  bit_xor,
  minimum,
  maximum,
  logical_and,  // these two skip their right operand as C does
  logical_or,
  less,  // `a > b` is `b < a`
  less_equal,
  equal,  // `!a` is `a == 0`
  not_equal
};

constexpr bool is_logical(operation op) {
  return op == operation::logical_and || op == operation::logical_or;
}

// Of a reduction's operator.
constexpr std::string_view spelling(operation op) {
  switch (op) {
    case operation::add:
      return "+";
    case operation::multiply:
      return "*";
    case operation::minimum:
      return "min";
    case operation::maximum:
      return "max";
    case operation::logical_and:
      return "&&";
    case operation::logical_or:
      return "||";
    case operation::bit_and:
      return "&";
    case operation::bit_or:
      return "|";
    case operation::bit_xor:
      return "^";
    default:
      return "";
  }
}

// Each comment lists the children. Those in brackets may be missing, from the end.
enum class node_kind : std::uint8_t {
  // Places, which name memory and do not touch it. Their type is that of what lies there.
  variable,  // `value` is the variable
  element,   // place, index, [extent]. Of an array or a contiguous container. The extent is given
             // only for a row of an array of arrays.
  pointee,   // pointer. `p[i]` is the pointee of `p + i`.
  member,    // place. `value` is the field.
  part,      // place. Somewhere in it: a union's member, a bit-field, or a value in a map.

  // Values
  integer,   // `value`. With a pointer type, it is null.
  pure,      // operands... A function of them alone, which `value` tells from others: a literal's
             // bits, or a hash of a name. With a pointer type, it points at constant data.
  load,      // place
  address,   // place. An array decays to the address of its element 0.
  binary,    // left, right. `-a` is `0 - a`.
  select,    // condition, value, value
  convert,   // value. Between integer and floating, to an integer of under 32 bits that cannot hold
             // every value, from signed to unsigned as an operand of a comparison, a division or
             // a shift, or between pointer and integer. Other conversions of numbers have no node,
             // and one to bool is `!= 0`.
  recast,    // pointer. To a pointer to another type.
  allocate,  // operands... A pointer to new memory. `value` is an allocation_size.

  // Effects. The first two yield the value stored.
  assign,       // place, value
  update,       // place, value. As `+=`, by `op`. An integer place with a floating value truncates.
  modify,       // place. A library reads and changes the whole object, as push_back does.
  read_range,   // pointer, [count]. Elements from there on. With no count, any of that array's.
  write_range,  // pointer, [count]. With a count, it sets every one of them.
  call,         // arguments... `value` is the function. References and `this` are addresses. So is
                // an aggregate passed by value, which the caller also loads.
  hidden,       // operands... It changes state that program::texts[value] names, such as a stream.
  unknown,      // operands... It may do anything. program::texts[value] says what must be known.
  sequence,     // children... In order. It is a block, and the value or the place of its last.

  // Statements
  declare,     // `value` is the variable, whose life starts here. Assignments initialize it.
  branch,      // condition, then, [else]
  loop,        // start, condition, step, body. Any may be an empty sequence.
  multiway,    // value, sequence. A switch, with each case_label a child of that sequence.
  case_label,  // `value` is 1 for the default
  leave,       // break
  next,        // continue
  give_back,   // [value]. A return. A reference is returned as an address.
  stop,        // operands... A throw, or a call that never returns, such as exit.
  jump,        // goto. `value` is the label, which is unique in the function.
  label
};

// How an allocation's operands give its size.
enum class allocation_size : std::uint8_t { unknown, bytes_in_product, bytes_in_last, elements };

struct node {
  node_kind kind = node_kind::sequence;
  operation op = operation::plain;
  bool is_postfix : 1 = false;      // an update that yields the old value
  bool is_unsigned : 1 = false;     // a comparison of unsigned operands
  bool tests_last : 1 = false;      // a do-while loop
  bool is_on_heap : 1 = false;      // an element that stays put when its container is moved
  bool moves_storage : 1 = false;   // a modify or a call that hands a vector's elements to another
  bool is_accumulator : 1 = false;  // the load of `s` in `s = s + x`, which the analysis marks
  id type = none;                   // of every place and value
  span where;                       // a variable's or a member's ends with its name
  id first_child = 0;               // in function::children
  id child_count = 0;
  std::int64_t value = 0;
};

// Each instantiation of a template is a function, and so is a lambda's body, which names what it
// captures by reference as its parent does.
struct function {
  std::string name;
  span where;
  std::vector<id> parameters;
  id body = none;     // none if no file defines it
  table<node> nodes;  // each comes just after the subtrees of its children, in their order
  table<id> children;
  bool is_external = false;       // files that were not given can call it
  bool is_address_taken = false;  // or it is virtual, or a library has it: its callers are unseen
  bool is_initializer = false;    // the assignments that give a file's globals their first pointers

  [[nodiscard]] std::span<const id> children_of(const node& parent) const {
    return {children.data() + parent.first_child, static_cast<std::size_t>(parent.child_count)};
  }
  [[nodiscard]] const node& child(const node& parent, id i) const {
    return nodes[children[parent.first_child + i]];
  }
};

// A loop in a template that no file instantiates.
struct dormant_loop {
  span where;
  std::string function;
};

struct program {
  table<source_file> files;  // those given, in order, then their own headers
  table<type> types;
  table<variable> variables;
  table<field> fields;
  table<function> functions;
  table<std::string> texts;
  std::vector<dormant_loop> dormant_loops;
};

}  // namespace tally::advisor
