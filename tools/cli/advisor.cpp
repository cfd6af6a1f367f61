#include "advisor.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <system_error>

#include "build_settings.hpp"
#include "run/processes.hpp"

namespace tally::cli {
namespace {

namespace fs = std::filesystem;

// Relative to the command itself, so that an installed tree can be moved.
std::optional<fs::path> find_advisor() {
  if (std::string_view(build::advisor).empty()) return std::nullopt;
  const fs::path here = fs::read_symlink("/proc/self/exe").parent_path();
  for (const char* folder : {build::installed_advisor, build::built_advisor}) {
    fs::path program = (here / folder / "tally-advisor").lexically_normal();
    if (fs::exists(program)) return program;
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> advisor_version() {
  if (!find_advisor()) return std::nullopt;
  return build::advisor;
}

void run_advisor(std::vector<std::string> arguments) {
  const std::optional<fs::path> program = find_advisor();
  if (!program) {
    throw std::runtime_error(
        fmt::format("this tally has no advisor, which needs Clang 19: `apt-get install {}`, then "
                    "build and install tally again with -DTALLY_ADVISOR=ON",
                    build::advisor_packages));
  }
  arguments.insert(arguments.begin(), *program);
  execute(std::move(arguments));
  throw std::runtime_error(fmt::format("cannot run {} ({}): install tally again", program->string(),
                                       std::generic_category().message(errno)));
}

}  // namespace tally::cli
