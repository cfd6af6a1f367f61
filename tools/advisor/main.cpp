// Runs the command that tally passed on, and turns its outcome into an exit status.
#include <pthread.h>

#include <cstdio>
#include <future>
#include <iostream>
#include <system_error>

#include "advise.hpp"
#include "cli/exit_status.hpp"
#include "cli/usage_error.hpp"
#include "heap.hpp"

namespace tally::advisor {
namespace {

// Clang and the analysis recurse once for each term of a sum, and each call of a chain.
// Only the pages that they touch take memory.
constexpr std::size_t wanted_stack_bytes = std::size_t{1} << 30;

// Where the address space is limited, the caller's own stack has to do.
std::string with_large_stack(std::packaged_task<std::string()> work) {
  const auto start = [](void* task) -> void* {
    (*static_cast<decltype(work)*>(task))();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_t thread{};
  pthread_attr_init(&attributes);
  const bool started = pthread_attr_setstacksize(&attributes, wanted_stack_bytes) == 0 &&
                       pthread_create(&thread, &attributes, start, &work) == 0;
  pthread_attr_destroy(&attributes);
  if (started) {
    pthread_join(thread, nullptr);
  } else {
    work();
  }
  return work.get_future().get();
}

std::string run(const request& asked) {
  if (const auto* help = std::get_if<help_request>(&asked)) return help->text;
  return with_large_stack(
      std::packaged_task([&] { return run_advise(std::get<advise_options>(asked)); }));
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
