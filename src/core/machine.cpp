#include <tally/core.hpp>

namespace tally {

any best_device() {
  const std::vector<gpu_info> usable = gpus();
  if (usable.empty()) return cpu{};
  return gpu{.device = usable.front().device};
}

std::string version() { return TALLY_VERSION_TEXT; }

}  // namespace tally
