// The program as it grows, and the names by which separate files mean the same thing in it.
#pragma once

#include <map>
#include <set>
#include <unordered_map>

#include "model/program.hpp"

namespace tally::advisor {

// What the report asks about a function whose effects cannot be seen.
std::string effects_of(std::string_view function_name);

class linker {
 public:
  explicit linker(table<source_file> files);

  program& model() { return program_; }

  // A file by any of its paths, or none.
  [[nodiscard]] id find_file(const std::string& path) const;
  id add_header(const std::string& path, std::string_view text);

  id text(std::string_view words);
  // Types of one name are one type, of which only what holds in every file is kept.
  id named_type(const std::string& name, type description);
  id pointer_to(id pointee);
  [[nodiscard]] id nothing() const { return nothing_; }
  id member(id record, const std::string& key, field description);
  id external_variable(const std::string& symbol, variable description);

  // Stands for whichever function of that symbol another file turns out to define.
  id declared_function(const std::string& symbol, std::string name);
  // An inline function that was met before at the same place is not added again.
  id defined_function(const std::string& symbol, function description, bool is_inline);
  // True once for each function, for the file that is to lower it.
  bool claim(id function_id) { return claimed_.insert(function_id).second; }
  // A call was taken for one to the C library, which is wrong if a file defines `declared`.
  void assume_library(id caller, span call, id declared);

  void add_lowered_body(span body) { lowered_bodies_.insert(body); }
  // It is dormant unless some file lowers that body.
  void add_template_loop(span body, const dormant_loop& loop);

  program finish() &&;

 private:
  struct symbol_uses {
    id declared = none;
    std::vector<id> definitions;
  };
  struct assumed_call {
    id caller;
    span where;
    id declared;
  };

  table<id> resolve_functions();
  void retract(const assumed_call& assumed);
  void make_unknown(node& call, id callee);

  program program_;
  id nothing_ = none;
  std::unordered_map<std::string, id> files_, texts_, types_, variables_;
  std::unordered_map<id, id> pointers_;
  std::map<std::pair<id, std::string>, id> fields_;
  std::unordered_map<std::string, symbol_uses> functions_;
  std::set<id> claimed_;
  std::vector<assumed_call> assumed_calls_;
  std::set<span> lowered_bodies_;
  std::map<std::pair<span, span>, std::string> template_loops_;  // by loop, then body
};

}  // namespace tally::advisor
