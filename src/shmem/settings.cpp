#include "shmem/settings.hpp"

#include <fmt/core.h>
#include <shmem.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

#include "core/launchers.hpp"
#include "team/system.hpp"

namespace tally::detail::shmem {
namespace {

struct setting {
  std::string name;
  std::string value;
};

std::optional<setting> find_setting(const char* suffix) {
  for (const char* prefix : {"ISHMEM_", "SHMEM_", "SMA_"}) {
    const std::string name = std::string(prefix) + suffix;
    if (const auto value = environment(name.c_str())) return setting{name, *value};
  }
  return std::nullopt;
}

std::size_t limit_on(int resource) {
  rlimit limit{};
  return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : RLIM_INFINITY;
}

std::size_t size_of(const setting& given, int pes_on_machine) {
  // Every PE maps the heaps of all, within 47 bits of addresses.
  const std::size_t most = (std::size_t{1} << 46) / static_cast<std::size_t>(pes_on_machine);
  const std::optional<std::size_t> size = size_in(given.value);
  if (size && *size <= most) return round_up(*size, page_size());
  throw exception(failure::invalid_argument,
                  fmt::format("{} is '{}': give a size such as 4096, 20M or 1.5G, up to {}G",
                              given.name, given.value, most >> 30));
}

}  // namespace

std::size_t wanted_heap_size(int pes_on_machine) {
  const auto pes = static_cast<std::size_t>(pes_on_machine);
  if (const auto given = find_setting("SYMMETRIC_SIZE")) return size_of(*given, pes_on_machine);
  const std::size_t memory = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * page_size();
  // Under `ulimit -v` or `ulimit -f`, most is left for the program.
  const std::size_t all = std::min({memory, limit_on(RLIMIT_AS) / 4, limit_on(RLIMIT_FSIZE) / 4});
  return round_up(all / pes, page_size());
}

std::string heap_size_variable() {
  const auto given = find_setting("SYMMETRIC_SIZE");
  return given ? given->name : "SHMEM_SYMMETRIC_SIZE";
}

std::optional<std::size_t> gpu_heap_limit(int pes_on_machine) {
  constexpr const char* name = "NVSHMEM_SYMMETRIC_SIZE";
  const std::optional<std::string> value = environment(name);
  const auto given = value ? setting{name, *value} : find_setting("SYMMETRIC_SIZE");
  return given ? std::optional(size_of(*given, pes_on_machine)) : std::nullopt;
}

void print_requested_facts(int pes, std::size_t heap_size) {
  const bool info = find_setting("INFO").has_value();
  if (info || find_setting("VERSION")) {
    fmt::print("tally {}, OpenSHMEM {}.{}\n", TALLY_VERSION_TEXT, SHMEM_MAJOR_VERSION,
               SHMEM_MINOR_VERSION);
  }
  if (!info) return;
  fmt::print(
      "{} PEs, each with a symmetric heap of {} bytes\n"
      "  SHMEM_SYMMETRIC_SIZE  the heap's size, such as 20M or 1.5G\n"
      "  SHMEM_VERSION         if set, print the version\n"
      "  SHMEM_INFO            if set, print this text\n"
      "  SHMEM_DEBUG           if set, abort at an error, for a debugger or a core file\n"
      "  TALLY_WAIT_REPORT     seconds until a wait is reported, or 0 for never\n"
      "  TALLY_SHARED_MEMORY   if 0, the PEs of a machine use MPI too\n",
      pes, heap_size);
}

}  // namespace tally::detail::shmem
