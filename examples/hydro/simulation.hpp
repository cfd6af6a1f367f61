// A blast in one corner of a box of gas.
#pragma once

#include <array>
#include <cstdint>

#include "gas.hpp"

namespace hydro {

// How the elements' forces reach their nodes.
enum class assembly : std::uint8_t { exact, atomics };

class simulation {
 public:
  simulation(tally::any on, int side);

  void step(assembly way);

  [[nodiscard]] double time() const { return time_; }
  [[nodiscard]] double total_energy() const;
  // The distance from the blast of the densest element, which is at the shock.
  [[nodiscard]] double shock_radius() const;
  // It changes with any bit of any position, velocity or energy.
  [[nodiscard]] std::uint64_t fingerprint() const;

  // These are public because nvcc allows no lambda in a constructor or a private member.
  void lay_out();
  void add_forces_exactly();
  void add_forces_atomically();

 private:
  tally::any on_;
  index_t elements_;
  index_t nodes_;
  tally::buffer<int> connectivity_;
  tally::scatter_plan plan_;
  tally::buffer<double> node_mass_;
  tally::buffer<vector> position_;
  tally::buffer<vector> velocity_;
  tally::buffer<vector> old_velocity_;
  std::array<tally::buffer<double>, axes> force_;
  tally::buffer<double> energy_;
  gas gas_;
  double time_ = 0;
};

}  // namespace hydro
