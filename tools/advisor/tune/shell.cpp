#include "tune/shell.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <sstream>

namespace tally::advisor {

std::string shell_line(const words& command) {
  constexpr std::string_view plain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789%+,-./:=@_";
  std::string line;
  for (const std::string& word : command) {
    const bool is_plain = !word.empty() && word.find_first_not_of(plain) == std::string::npos;
    if (!line.empty()) line += ' ';
    line += is_plain ? word : process::shell_quoted(word);
  }
  return line;
}

process::outcome run_compiler(const std::string& command, const std::filesystem::path& folder) {
  return process::run(
      {.text = "exec 2>&1; " + command, .environment = {{"TMPDIR", folder}}, .directory = folder});
}

std::string first_error(std::string_view messages) {
  std::istringstream lines{std::string(messages)};
  std::string last;
  for (std::string line; std::getline(lines, line);) {
    boost::trim(line);
    for (const char* sign : {"error:", "fatal", "undefined reference", "cannot find", "sorry,"}) {
      if (boost::icontains(line, sign)) return line;
    }
    if (!line.empty()) last = line;
  }
  return last;
}

}  // namespace tally::advisor
