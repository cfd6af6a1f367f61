#include "core/launchers.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>

namespace tally::detail {
namespace {

// Takes a number that is not negative from the start of the text, whatever the locale.
std::optional<double> take_amount(std::string_view& text) {
  double amount = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), amount);
  text = {end, text.end()};
  if (error != std::errc{} || !std::isfinite(amount) || amount < 0) return std::nullopt;
  return amount;
}

}  // namespace

std::optional<std::string> environment(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): tally sets none
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

std::optional<int> number_in_environment(const char* name) {
  const std::string text = environment(name).value_or("");
  int number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || *end != '\0' || number < 0) return std::nullopt;
  return number;
}

std::optional<std::size_t> size_in(std::string_view text) {
  const std::optional<double> amount = take_amount(text);
  // OpenSHMEM ignores what follows the unit.
  const std::size_t unit = text.empty() ? 0 : std::string_view("bBkKmMgGtT").find(text[0]);
  if (!amount || unit == std::string_view::npos) return std::nullopt;
  const double size = std::ceil(std::ldexp(*amount, static_cast<int>(unit / 2 * 10)));
  if (size > 0x1p56) return std::nullopt;
  return static_cast<std::size_t>(size);
}

std::optional<std::chrono::nanoseconds> seconds_in(std::string_view text) {
  const std::optional<double> seconds = take_amount(text);
  if (!seconds || !text.empty()) return std::nullopt;
  return std::chrono::nanoseconds(std::llround(std::min(*seconds, 1e9) * 1e9));
}

// mpirun inside a Slurm job inherits Slurm's variables, so its own come first. SLURM_NTASKS would
// not do: a batch script has it too.
std::optional<mpi_launch> started_for_mpi() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const std::optional<int> pes = number_in_environment(name)) {
      return *pes > 1 ? std::optional<mpi_launch>({name, pes}) : std::nullopt;
    }
  }
  for (const char* name : {"PMIX_RANK", "PMI_RANK"}) {
    if (environment(name)) return mpi_launch{name, std::nullopt};
  }
  return std::nullopt;
}

int rank_on_machine() {
  for (const char* name :
       {pe_variable, "OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID"}) {
    if (const std::optional<int> rank = number_in_environment(name)) return *rank;
  }
  return 0;
}

}  // namespace tally::detail
