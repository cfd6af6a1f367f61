#include "info.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <tally/team.hpp>

#include "advisor.hpp"
#include "build_settings.hpp"

namespace tally::cli {
namespace {

void print_json() {
  auto devices = nlohmann::ordered_json::array();
  for (const gpu_info& info : gpus()) {
    devices.push_back({{"device", info.device},
                       {"name", info.name},
                       {"compute_capability", info.compute_capability},
                       {"multiprocessors", info.multiprocessors},
                       {"memory_bytes", info.memory_bytes}});
  }
  nlohmann::ordered_json report = {{"version", version()},
                                   {"vector_unit", vector_unit()},
                                   {"vector_units", vector_units()},
                                   {"threads", thread_count()},
                                   {"gpus", devices},
                                   {"cuda", nullptr},
                                   {"mpi", nullptr},
                                   {"advisor", nullptr},
                                   {"compiler", build::compiler}};
  if (!cuda_version().empty()) report["cuda"] = cuda_version();
  if (!mpi_version().empty()) report["mpi"] = mpi_version();
  if (const auto advisor = advisor_version()) report["advisor"] = *advisor;
  fmt::print("{}\n", report.dump());
}

void print_text() {
  fmt::print("tally        {}\n", version());
  fmt::print("vector unit  {} (of {})\n", vector_unit(), fmt::join(vector_units(), ", "));
  fmt::print("threads      {}\n", thread_count());
  if (gpus().empty()) fmt::print("GPUs         none: {}\n", why_no_gpu());
  for (const gpu_info& info : gpus()) {
    fmt::print("GPU {:<8} {}, compute capability {:.1f}, {} multiprocessors, {:.0f} GiB\n",
               info.device, info.name, info.compute_capability / 10.0, info.multiprocessors,
               static_cast<double>(info.memory_bytes) / (1 << 30));
  }
  fmt::print("CUDA         {}\n", cuda_version().empty() ? "not in this build"
                                                         : fmt::format("{}, for {}", cuda_version(),
                                                                       build::cuda_architectures));
  fmt::print("MPI          {}\n", mpi_version().empty() ? "not in this build" : mpi_version());
  fmt::print("advisor      {}\n", advisor_version().value_or("not in this build"));
  fmt::print("built with   {}\n", build::compiler);
}

}  // namespace

void run_info(bool json) {
  if (json) {
    print_json();
  } else {
    print_text();
  }
}

}  // namespace tally::cli
