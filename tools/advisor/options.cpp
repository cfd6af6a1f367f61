#include "options.hpp"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "cli/usage_error.hpp"

namespace tally::advisor {
namespace {

// The parser never sees what follows --, so it cannot list that itself.
struct advise_help : CLI::Formatter {
  std::string make_usage(const CLI::App* /*app*/, std::string /*name*/) const override {
    return "Usage: tally advise FILE... [OPTIONS] [-- FLAGS]\n";
  }
};

// An unset variable in a script gives an empty word, and a forgotten value takes the next option.
std::string check_value(const std::string& value) {
  const bool is_missing = value.find_first_not_of(' ') == std::string::npos;
  return is_missing || value.starts_with('-') ? "its value is missing" : "";
}

void add_value(CLI::App& command, const char* name, const char* type,
               std::optional<std::string>& value, const char* meaning) {
  command.add_option(name, value, meaning)->type_name(type)->check(check_value);
}

void add_advise(CLI::App& app, advise_options& options) {
  CLI::App& advise = *app.add_subcommand(
      "advise", "Find the loops of serial C and C++ that can run in parallel, and their patterns");
  advise.formatter(std::make_shared<advise_help>());
  advise
      .add_option("FILE", options.input.files, "Sources or headers; calls are followed among them")
      ->type_name("");
  add_value(advise, "-p", "BUILD_DIR", options.input.database,
            "Take flags from its compile_commands.json");
  add_value(advise, "--profile", "COMMAND", options.profile,
            "Run this, built with -g, and rank the loops by time");
  advise.add_flag("--json", options.json, "Print one JSON object");
  advise.add_flag("--sarif", options.sarif, "Print SARIF, for editors and CI");
  add_value(advise, "--html", "FILE", options.html, "Write one self-contained page");
  advise.footer(
      R"(FLAGS are the compiler's, such as -I, -D and -std. With neither FLAGS nor -p, it looks
for compile_commands.json in the folders above each file, and in their build/.
With -p and no FILE, it reads every C and C++ file of the build.

Examples:
  tally advise heat.c
  tally advise src/*.cpp -- -Iinclude -DN=1000 -std=c++17
  tally advise -p build --sarif > advice.sarif
  tally advise heat.c --profile './heat 500' --html heat.html

Exit status: 0 whatever the verdicts, 1 the work failed, 2 bad usage or input)");
}

// Takes -- and what follows it off the end.
std::optional<std::vector<std::string>> take_flags(std::vector<std::string>& arguments) {
  const auto dashes = std::ranges::find(arguments, "--");
  if (dashes == arguments.end()) return std::nullopt;
  std::vector flags(dashes + 1, arguments.end());
  arguments.erase(dashes, arguments.end());
  return flags;
}

}  // namespace

request parse_command_line(std::vector<std::string> arguments) {
  CLI::App app("Reads serial C and C++ for the tally command", "tally");
  app.require_subcommand(1);
  advise_options advise;
  add_advise(app, advise);
  advise.input.flags = take_flags(arguments);
  try {
    app.parse(std::vector(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::Success&) {
    return help_request{app.help()};
  } catch (const CLI::ParseError& error) {
    const bool is_extra = dynamic_cast<const CLI::ExtrasError*>(&error) != nullptr;
    throw cli::usage_error(fmt::format("{}; {}see `tally advise --help`", error.what(),
                                       is_extra ? "the compiler's flags go after --, and " : ""));
  }
  if ((advise.json && advise.sarif) || (advise.html && (advise.json || advise.sarif))) {
    throw cli::usage_error("a run makes one report: choose --json, --sarif or --html");
  }
  if (advise.input.files.empty() && !advise.input.database) {
    throw cli::usage_error("no file to read: try `tally advise program.c`, or -p BUILD_DIR");
  }
  return advise;
}

}  // namespace tally::advisor
