// Lagrangian hydrodynamics on a mesh of hexahedra, in the manner of LULESH. Each step gathers the
// elements' forces onto their nodes, and its state has the same bits on any hardware.
#include <CLI/CLI.hpp>
#include <cinttypes>
#include <cstdio>
#include <iostream>

#include "simulation.hpp"

int main(int argc, char** argv) {
  int side = 24;
  int steps = 1000;
  int threads = 0;
  bool on_gpu = false;
  bool atomics = false;
  CLI::App app("A blast wave, with the same bits on any hardware");
  app.add_option("--side", side, "Elements along each edge of the box")->check(CLI::Range(2, 600));
  app.add_option("--steps", steps, "Time steps")->check(CLI::NonNegativeNumber);
  CLI::Option* const gpu = app.add_flag("--gpu", on_gpu, "Run on the GPU");
  app.add_option("--threads", threads, "CPU threads")->excludes(gpu);
  app.add_flag("--atomics", atomics,
               "Add the forces with plain atomics, and so let the bits drift");
  CLI11_PARSE(app, argc, argv);

  try {
    hydro::simulation blast(on_gpu ? tally::any(tally::gpu{}) : tally::cpu{threads}, side);
    const double start_energy = blast.total_energy();
    for (int step = 0; step < steps; ++step) {
      blast.step(atomics ? hydro::assembly::atomics : hydro::assembly::exact);
    }
    std::printf("time          %.17g\n", blast.time());
    std::printf("energy        %.17g\n", blast.total_energy());
    std::printf("energy change %.3g\n", blast.total_energy() - start_energy);
    std::printf("shock radius  %.17g\n", blast.shock_radius());
    std::printf("state         %016" PRIx64 "\n", blast.fingerprint());
  } catch (const std::exception& error) {
    std::cerr << "hydro: " << error.what() << '\n';
    return 1;
  }
}
