#include <tally/core.hpp>

#include "core/launchers.hpp"

namespace tally {

any best_device() {
  const std::vector<gpu_info> usable = gpus();
  if (usable.empty()) return cpu{};
  const auto turn = static_cast<std::size_t>(detail::rank_on_machine()) % usable.size();
  return gpu{.device = usable[turn].device};
}

std::string version() { return TALLY_VERSION_TEXT; }

}  // namespace tally
