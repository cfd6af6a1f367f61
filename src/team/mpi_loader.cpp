#include <dlfcn.h>
#include <fmt/core.h>

#include <filesystem>

#include "team/network.hpp"

namespace tally {

std::string mpi_version() { return TALLY_MPI_TEXT; }

detail::mpi_module& detail::load_mpi(std::string_view why) {
  if (mpi_version().empty()) {
    throw exception(failure::team,
                    fmt::format("{}, and this tally was built without MPI: build it again with MPI "
                                "installed, or use `tally run -np N` on one machine",
                                why));
  }
  // The module lies beside the library.
  Dl_info library{};
  static const char inside = 0;
  std::error_code ignored;
  const auto folder = dladdr(&inside, &library) != 0
                          ? std::filesystem::canonical(library.dli_fname, ignored).parent_path()
                          : std::filesystem::path();
  // Open MPI's own modules look for its symbols in the global scope.
  void* handle = dlopen((folder / TALLY_MPI_MODULE).c_str(), RTLD_NOW | RTLD_GLOBAL);
  void* entry = handle != nullptr ? dlsym(handle, "tally_mpi_module") : nullptr;
  if (entry == nullptr) {
    const char* cause = dlerror();  // NOLINT(concurrency-mt-unsafe): each thread has its own
    throw exception(failure::team,
                    fmt::format("{}, and tally cannot load {} ({}): install it on this machine, or "
                                "add its folder to LD_LIBRARY_PATH",
                                why, mpi_version(), cause));
  }
  return *reinterpret_cast<mpi_module* (*)()>(entry)();
}

}  // namespace tally
