// Where a command runs its work.
#pragma once

#include <optional>
#include <string>
#include <tally/core.hpp>

namespace tally::cli {

// --device and --threads, as typed.
struct hardware_options {
  std::string device = "auto";
  std::optional<std::string> threads;
};

// `auto` takes a GPU only for work that is `worth_a_gpu`. A GPU has been started on return.
any choose_executor(const hardware_options& options, bool worth_a_gpu = true);

// "NVIDIA H200", or "8 CPU threads with AVX2".
std::string describe(any on);

}  // namespace tally::cli
