// One loop that is being rewritten: what its variables need, and the changes so far.
#pragma once

#include "rewrite/allocations.hpp"
#include "rewrite/edits.hpp"
#include "rewrite/footprint.hpp"

namespace tally::advisor {

using use_list = std::vector<const use*>;

struct reduction {
  std::string name;
  operation op = operation::plain;
  bool is_scalar = true;
  bool has_alias = false;
  const outer_variable* variable = nullptr;  // if a clause can name it
  use_list uses;
  value_kind kind = value_kind::other;  // of what is accumulated
  std::string type;
};

// A variable of which a clause can give each thread its own.
struct private_variable {
  const outer_variable* variable = nullptr;
  bool used_after = false;
};

// Private memory that no clause can name: a member, or an array behind a pointer.
struct scratch {
  std::string name;
  id area = none;
};

class loop_job {
 public:
  // Throws cannot_rewrite, as all that works on a job does.
  loop_job(const subject& whole, const store_index& all_stores, const rewrite_options& chosen,
           id which, site instance);
  loop_job(const loop_job&) = delete;
  loop_job& operator=(const loop_job&) = delete;
  ~loop_job() = default;

  const subject& all;
  const store_index& stores;
  const rewrite_options& options;
  site loop;
  const loop_advice& advised;
  const function_syntax& function;
  const loop_syntax& written;
  places names;
  footprint print;

  std::vector<reduction> reductions;
  use_list strays;  // updates that may belong to a reduction, under another name or none
  std::vector<private_variable> privates;
  std::vector<scratch> scratches;

  editor changes;
  lines assumptions;
  std::map<std::string, std::set<std::string>> lengths;  // more of those: the arrays of each
  lines before;  // with `after`, these go in a block around the loop
  lines after;
  std::string guard;  // an `if` for the loop and its directives

  // An identifier that the program does not have, from the last word of a name.
  std::string fresh(std::string_view name, std::string_view suffix = "");
  void include(std::string_view header);
  // Puts all the text in place. `head` comes just before the loop, and `tail` just after it.
  void finish(const lines& head, const lines& tail);

  [[nodiscard]] const store_syntax* store_at(const use& update) const;
  [[nodiscard]] bool is_static_member(id variable) const {
    return outer(variable) != nullptr && outer(variable)->is_static_member;
  }
  // Throws if a member on the way to it is private here.
  void require_access(id area) const;
  [[nodiscard]] bool is_written(id area) const;
  [[nodiscard]] bool has_class_type(id area) const { return print.of_class_type.contains(area); }
  // The variable or the member whose name leads to an area's elements.
  [[nodiscard]] id holder_of(id area) const;
  // As a plain pointer.
  [[nodiscard]] std::string first_element(id area) const;

  // Why the mentions of a variable or a member cannot all be replaced, or nothing.
  [[nodiscard]] std::string hindrance_to_renaming(id area) const;
  void rename(id area, const std::string& name);

 private:
  void add_private(const care& need);
  void add_reduction(const care& need);
  void find_strays();
  [[nodiscard]] bool is_accounted_for(const use& write) const;
  [[nodiscard]] use_list uses_named(std::string_view name) const;
  [[nodiscard]] const outer_variable* outer(id variable) const;
  [[nodiscard]] std::string_view text_after(const span& mention) const;

  std::set<std::string> taken_;
  std::set<std::string> headers_;
};

inline bool is_word_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

// As in `shared(a, b)`. It is empty if the items are.
std::string clause(std::string_view opening, const std::vector<std::string>& items);

}  // namespace tally::advisor
