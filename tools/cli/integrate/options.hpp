// The options of `tally integrate`: as typed, and as the library takes them.
#pragma once

#include <optional>
#include <string>
#include <tally/integrate.hpp>
#include <vector>

#include "hardware.hpp"

namespace tally::cli {

struct integrate_options {
  std::vector<std::string> operands;  // the formula and the limits
  std::string method = "auto";
  std::optional<std::string> samples;
  std::optional<std::string> rtol;
  std::optional<std::string> atol;
  std::optional<std::string> trials;
  std::optional<std::string> seed;
  std::vector<std::string> peaks;
  std::optional<std::string> iterations;
  std::optional<std::string> warmup;
  std::optional<std::string> checkpoint;
  std::optional<std::string> checkpoint_interval;
  std::optional<std::string> time_limit;
  std::optional<std::string> plot;
  hardware_options hardware;
  bool json = false;
};

// What --method takes.
std::vector<std::string> method_names();

// Throws a usage_error for a value that cannot be read. The library checks the rest.
integration_options read_settings(const integrate_options& typed, std::size_t dimensions);

// A warning for each option that the others make idle.
std::vector<std::string> idle_options(const integrate_options& typed);

}  // namespace tally::cli
