// Lowers Clang's trees into one program.
#pragma once

#include <memory>

#include "model/program.hpp"

namespace clang {
class ASTContext;  // NOLINT(readability-identifier-naming): the name is Clang's
}

namespace tally::advisor {

struct syntax;

class program_builder {
 public:
  // The files that the user gave. Headers that are not the system's are added as they are met.
  explicit program_builder(table<source_file> files);
  ~program_builder();

  // A file that parsed with no error. `written` may be null.
  void add(clang::ASTContext& unit, syntax* written);

  program finish() &&;

 private:
  struct state;
  std::unique_ptr<state> state_;
};

}  // namespace tally::advisor
