#pragma once

namespace tally::cli {

// Prints what this machine and this build have.
void run_info(bool json);

}  // namespace tally::cli
