// Which files to read, and with which of the compiler's flags.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "frontend/flags.hpp"
#include "model/source.hpp"

namespace tally::advisor {

struct input_options {
  std::vector<std::string> files;                 // none stands for all of the database's
  std::optional<std::string> database;            // compile_commands.json, or its folder
  std::optional<std::vector<std::string>> flags;  // what follows --, even if that is nothing
};

struct compile_command {
  std::string file;
  std::string directory;            // of a database's entry, and else empty
  std::vector<language> languages;  // to try in turn: a .h may be either
  std::vector<flag> build_flags;    // from a database, and so perhaps for another compiler
  std::vector<flag> user_flags;
};

struct inputs {
  table<source_file> files;  // each once
  table<compile_command> commands;
};

// Reads the files, and finds a command for each. Throws usage_error.
inputs read_inputs(const input_options& options);

}  // namespace tally::advisor
