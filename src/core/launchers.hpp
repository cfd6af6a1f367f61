// What the environment says about the launcher that started this process.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <tally/core.hpp>

namespace tally::detail {

// `tally run` sets these for each PE.
inline constexpr const char* pe_variable = "TALLY_PE";
inline constexpr const char* pes_variable = "TALLY_PES";
inline constexpr const char* job_variable = "TALLY_JOB";

// Unset and empty are the same.
TALLY_API std::optional<std::string> environment(const char* name);
std::optional<int> number_in_environment(const char* name);

// Reads bytes as OpenSHMEM writes them: "4096", "20m" or "1.5G", in powers of 1024.
TALLY_API std::optional<std::size_t> size_in(std::string_view text);
// Reads a number of seconds, from zero up.
TALLY_API std::optional<std::chrono::nanoseconds> seconds_in(std::string_view text);

struct mpi_launch {
  const char* variable;  // that shows it
  std::optional<int> pes;
};

// Whether mpirun, srun or the like started this process, as one of several.
std::optional<mpi_launch> started_for_mpi();

// This process's number among those of its job on this machine. It is 0 with no launcher.
int rank_on_machine();

}  // namespace tally::detail
