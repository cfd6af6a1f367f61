// Runs the command that tally passed on, and turns its outcome into an exit status.
#include <cstdio>
#include <iostream>
#include <system_error>

#include "advise.hpp"
#include "cli/exit_status.hpp"
#include "cli/usage_error.hpp"
#include "heap.hpp"
#include "threads.hpp"

namespace tally::advisor {
namespace {

std::string run(const request& asked) {
  if (const auto* help = std::get_if<help_request>(&asked)) return help->text;
  std::string report;
  on_threads(1, [&] { report = run_advise(std::get<advise_options>(asked)); });
  return report;
}

void print(const std::string& text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write the result");
  }
}

// One line, whatever the user's text held.
int fail(std::string_view message, int status) {
  std::cerr << "tally: ";
  for (const char c : message) std::cerr << (c == '\n' || c == '\r' ? ' ' : c);
  std::cerr << '\n';
  return status;
}

}  // namespace
}  // namespace tally::advisor

int main(int argc, char** argv) {
  using namespace tally::advisor;
  using namespace tally::cli;
  prepare_heap();
  try {
    print(run(parse_command_line({argv + 1, argv + argc})));
    return 0;
  } catch (const usage_error& error) {
    return fail(error.what(), bad_usage);
  } catch (const std::bad_alloc&) {
    return fail("out of memory: free some, or raise the limit that `ulimit -v` shows", work_failed);
  } catch (const std::exception& error) {
    return fail(error.what(), work_failed);
  }
}
