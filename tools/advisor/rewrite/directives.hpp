// What the directives that a program already has mean for a rewriter.
#pragma once

#include "rewrite/subject.hpp"

namespace tally::advisor {

class existing_directives {
 public:
  explicit existing_directives(const subject& all);

  // Throws cannot_rewrite if the loop is parallel already, in any part, or has another pragma.
  void check(site loop, target to) const;

 private:
  const subject& all_;
  std::vector<std::pair<span, span>> regions_;  // each directive, and the code that it governs
  std::map<id, span> called_in_parallel_;       // by function, with the directive
};

// `family` is omp or acc.
bool is_marked_for_device(const subject& all, const declaration_syntax& declared,
                          std::string_view family);

}  // namespace tally::advisor
