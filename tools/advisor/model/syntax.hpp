// What a rewriter must know of how the code is written, beside what the program says it does.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "model/source.hpp"

namespace tally::advisor {

enum class value_kind : std::uint8_t {
  integer,
  binary32,
  binary64,
  other_number,  // long double, or C's complex numbers
  pointer,
  array,
  record,
  other
};

// An assignment, or a step by ++ or --.
struct store_syntax {
  span place;
  bool is_plain = false;  // no macro hides its parts
  value_kind kind = value_kind::other;
  std::string type;       // a spelling that holds throughout the function, if there is one
  std::string_view sign;  // the `+` of `x += e`, `x = x + e` and `x++`, or else empty
  span term;              // that `e`, or what is assigned
  span statement;         // with its `;`, if the store is all of one
  span guarded;           // an `if` that does nothing else
};

// A variable that a loop names, and that is declared outside it.
struct outer_variable {
  id variable = none;
  std::string name;  // with the scope that the loop gives it
  value_kind kind = value_kind::other;
  bool is_const = false;
  bool is_static_member = false;  // which no clause may name
  bool is_in_header = false;
};

struct loop_syntax {
  span statement;    // with its last `;`
  span only_child;   // a loop that is the whole body
  std::string flaw;  // what keeps a directive from standing before it
  id counter = none;
  std::string counter_type;  // of an integer
  bool declares_counter = false;
  span header;  // from `for` to its bracket
  span start;   // the first clause
  span test;
  span first;  // these two are set for `i = first; i < end; i++`
  span end;
  bool tests_inequality = false;
  bool has_continue = false;
  bool names_binding = false;  // a structured binding from outside
  std::string host_only;       // something in it that a GPU cannot run
  std::vector<outer_variable> outer;
};

struct function_syntax {
  bool is_cxx = false;
  bool is_cxx20 = false;
  bool is_lambda = false;
  bool is_member = false;
  bool is_of_unmappable_class = false;
  std::string key;  // in syntax::declarations
  std::string host_only;
  std::map<span, loop_syntax> loops;
  std::map<span, store_syntax> stores;
  std::set<span> class_names;                     // the names in it that have a class type
  std::set<id> fields;                            // that it names
  std::map<std::string, outer_variable> globals;  // that it names, by key
};

// Of a function or a variable, with its `;` or its body.
struct declaration_syntax {
  span statement;  // no file, if a macro writes it
  std::string name;
  bool is_local = false;

  auto operator<=>(const declaration_syntax&) const = default;
};

// An enumerator, a const integer, or a macro that is one operand.
struct named_constant {
  std::string name;
  std::int64_t value = 0;
  span definition;  // no file for the command line or a system header
  span scope;       // of a local one
};

// The first extent of an array, where that is only a name.
struct array_extent {
  span constant;
  id variable = none;
};

struct directive {
  span where;
  std::vector<std::string> words;  // after `pragma`
  std::uint32_t next = 0;          // the offset of the code that follows
};

struct file_syntax {
  std::vector<directive> directives;
  // Those outside every #if and every brace, by the offset of their last token's end.
  std::map<std::uint32_t, std::string> includes;
  std::uint32_t first_token = 0;
};

struct syntax {
  std::map<id, function_syntax> functions;
  std::map<id, file_syntax> files;
  std::map<std::string, std::set<declaration_syntax>> declarations;
  std::map<span, named_constant> constants;                 // by use
  std::map<std::pair<id, std::uint32_t>, span> statements;  // by file and offset
  std::map<id, std::set<span>>
      scopes;  // by variable: the text after its declaration that can name it
  std::map<id, array_extent> extents;  // by variable
  std::set<id> private_fields;
  // Of classes with static members or virtual functions, which GCC will not send to a GPU.
  std::set<id> unmappable_fields;
  std::set<std::string, std::less<>> words;  // every identifier

  [[nodiscard]] std::set<declaration_syntax> declarations_of(const std::string& key) const {
    const auto found = declarations.find(key);
    return found == declarations.end() ? std::set<declaration_syntax>() : found->second;
  }
};

constexpr std::uint32_t end_of(const span& where) { return where.offset + where.length; }
constexpr bool contains(const span& outer, const span& inner) {
  return outer.file != none && outer.file == inner.file && outer.offset <= inner.offset &&
         end_of(inner) <= end_of(outer);
}

}  // namespace tally::advisor
