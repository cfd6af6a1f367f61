#include "run/placement.hpp"

#include <fmt/core.h>

#include <fstream>
#include <map>

namespace tally::cli {
namespace {

// The number that a file of the CPU's topology starts with.
int topology(int cpu, const char* name, int otherwise) {
  std::ifstream file(fmt::format("/sys/devices/system/cpu/cpu{}/topology/{}", cpu, name));
  int number = 0;
  return file >> number ? number : otherwise;
}

}  // namespace

std::vector<std::vector<int>> usable_cores() {
  cpu_set_t usable;
  if (sched_getaffinity(0, sizeof(usable), &usable) != 0) return {};
  std::map<std::pair<int, int>, std::vector<int>> by_core;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (!CPU_ISSET(cpu, &usable)) continue;
    by_core[{topology(cpu, "physical_package_id", 0), topology(cpu, "thread_siblings_list", cpu)}]
        .push_back(cpu);
  }
  std::vector<std::vector<int>> cores;
  cores.reserve(by_core.size());
  for (auto& core : by_core) cores.push_back(std::move(core.second));
  return cores;
}

std::vector<cpu_set_t> deal_cpus(std::vector<std::vector<int>> cores, int pes) {
  const auto count = static_cast<std::size_t>(pes);
  if (cores.size() < count) {
    std::vector<std::vector<int>> threads;
    for (const std::vector<int>& core : cores) {
      for (const int cpu : core) threads.push_back({cpu});
    }
    cores = std::move(threads);
  }
  if (cores.size() < count) return {};
  std::vector<cpu_set_t> blocks(count);
  for (std::size_t k = 0; k < cores.size(); ++k) {
    for (const int cpu : cores[k]) CPU_SET(cpu, &blocks[k * count / cores.size()]);
  }
  return blocks;
}

}  // namespace tally::cli
