#pragma once

#include <optional>
#include <string>
#include <tally/team.hpp>

#include "hardware.hpp"

namespace tally::cli {

// The options of `tally pi`, as typed.
struct pi_options {
  std::string method = "darts";
  std::string samples = "1e8";
  std::optional<std::string> trials;
  std::optional<std::string> seed;
  hardware_options hardware;
  bool json = false;
};

// It is collective, and only PE 0 prints.
void run_pi(const pi_options& options, const team& pes);

}  // namespace tally::cli
