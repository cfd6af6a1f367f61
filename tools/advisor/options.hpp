// What the command lines of the advisor's commands have in common.
#pragma once

#include <memory>

#include "frontend/commands.hpp"

namespace CLI {
class App;  // NOLINT(readability-identifier-naming): CLI11's name
}

namespace tally::advisor {

struct command_help {
  const char* name;      // as in `advise`
  const char* summary;   // one line
  const char* operands;  // as in `FILE...`
  const char* footer;
};

// Help lists the options in the order they were added. Each variable must outlive parse().
class option_parser {
 public:
  // Declares the files, -p, and the flags that follow --.
  option_parser(const command_help& help, input_options& input, const char* meaning_of_files);
  ~option_parser();

  void add_flag(const char* name, bool& value, const char* meaning);
  void add_value(const char* name, const char* type, std::optional<std::string>& value,
                 const char* meaning);
  // One value each time that it is given.
  void add_values(const char* name, const char* type, std::vector<std::string>& values,
                  const char* meaning);
  // As those two, for values that may be empty or start with a dash.
  void add_text(const char* name, const char* type, std::optional<std::string>& value,
                const char* meaning);
  void add_texts(const char* name, const char* type, std::vector<std::string>& values,
                 const char* meaning);
  // --extent, whose words are for parse_extent().
  void add_extents(std::vector<std::string>& words);
  // For options of other kinds.
  [[nodiscard]] CLI::App& app() { return *app_; }

  // Takes the words after the command's name, and returns the help if they ask for it. Throws
  // usage_error.
  [[nodiscard]] std::optional<std::string> parse(std::vector<std::string> arguments);

 private:
  std::string name_;
  input_options* input_;
  std::unique_ptr<CLI::App> app_;
};

}  // namespace tally::advisor
