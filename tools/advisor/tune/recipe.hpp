// How the user's program is compiled and linked.
#pragma once

#include <filesystem>
#include <functional>

#include "frontend/commands.hpp"
#include "tune/shell.hpp"

namespace tally::advisor {

// The compilers, and what a target adds to the user's flags.
struct toolchain {
  words c;
  words cxx;
  words flags;
  words link_flags;
  std::function<bool(const flag&)> accepts;  // of the user's; all of them, if it is empty
};

// Its paths are absolute, so that it compiles in any folder.
struct compile_unit {
  std::filesystem::path file;
  language source = language::c;
  std::vector<flag> flags;
};

struct recipe {
  std::vector<compile_unit> units;
  words link_flags;
  bool calls_openmp = false;  // so even its serial build needs the runtime, as for omp_get_wtime

  [[nodiscard]] bool has(language source) const;
};

// Removes from the user's flags those for the linker alone, with any objects and libraries.
words take_link_flags(words& flags);

// Throws usage_error if one of the sources is an object or a library.
void check_sources(const words& files);

// Throws usage_error if there are only headers.
recipe recipe_for(const inputs& given, words link_flags);

// Whether the flag's last word is a folder or a file of the user's own headers.
bool names_own_headers(const flag& option);

// Every compiler knows these, and the linker needs none.
bool is_for_preprocessor(const flag& option);

// The compiler and its flags, without the file.
words compiler_words(const compile_unit& unit, const toolchain& tools);

// The file, with its language if the compiler would not know it.
words file_words(const compile_unit& unit);

// For a shell. It leaves nothing in the working directory but `executable`.
std::string build_command(const recipe& program, const toolchain& tools,
                          std::string_view executable);

}  // namespace tally::advisor
