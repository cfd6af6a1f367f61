// Resumes each method's run from the input: as it is, or with its frame made whole, so that the
// fuzzer gets past the checksum. A file that is refused must be left as it was.
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "integrate/stored_run.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace tally::test;
  const std::string path =
      std::filesystem::temp_directory_path() / ("tally-fuzz-" + std::to_string(getpid()));
  std::string bytes(reinterpret_cast<const char*>(data), size);
  if (size >= 32 && bytes.back() != 0) bytes = framed(state_in(bytes));
  for (const tally::method which : stored_methods) {
    write_file(path, bytes);
    try {
      static_cast<void>(stored_run(stored_options(which, path)));
    } catch (const tally::exception& error) {
      const bool refused = std::string_view(error.what()).starts_with("cannot resume");
      if (refused && read_file(path) != bytes) std::abort();
    }
  }
  std::filesystem::remove(path);
  return 0;
}
