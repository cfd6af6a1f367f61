// The physics of one element and one node: an ideal gas on a mesh that moves with it.
//
// It keeps to + - * / and sqrt, which give the same bits everywhere.
#pragma once

#include <cmath>
#include <tally/tally.hpp>

#include "hexahedron.hpp"

namespace hydro {

using tally::index_t;

// What an element does in one step.
struct element_state {
  corner_vectors force;
  double stable_step;
};

// The arrays of a simulation, as lambdas capture them.
struct gas {
  static constexpr double gamma = 1.4;
  // The viscosity that spreads a shock over a few elements, and the damping of hourglass patterns.
  static constexpr double quadratic_viscosity = 2;
  static constexpr double linear_viscosity = 0.3;
  static constexpr double hourglass_damping = 0.3;
  static constexpr double courant_number = 0.125;

  int side;  // in elements
  double element_mass;
  const int* nodes;  // eight for each element
  const double* node_mass;
  vector* position;
  vector* velocity;
  vector* old_velocity;
  double* force[axes];
  double* energy;  // each element's internal energy

  [[nodiscard]] TALLY_FUNCTION corner_vectors at_corners(const vector* all, index_t element) const {
    corner_vectors mine;
    for (int corner = 0; corner < corners; ++corner)
      mine.at[corner] = all[nodes[corners * element + corner]];
    return mine;
  }

  [[nodiscard]] TALLY_FUNCTION element_state state_of(index_t element, const vector* speeds) const {
    const shape box(at_corners(position, element));
    const corner_vectors motion = at_corners(speeds, element);
    double growth = 0;
    double widest = 0;
    for (int axis = 0; axis < axes; ++axis) {
      growth += dot(box.face[axis], motion.part_in(1 << axis));
      widest = std::fmax(widest, std::sqrt(dot(box.face[axis], box.face[axis])));
    }
    const double density = element_mass / box.volume;
    const double pressure = (gamma - 1) * std::fmax(energy[element], 0.0) / box.volume;
    const double sound = std::sqrt(gamma * pressure / density);
    const double closing = std::fmax(-growth / widest, 0.0);
    const double viscous_speed = quadratic_viscosity * closing + linear_viscosity * sound;
    const double stress = pressure + density * closing * viscous_speed;

    element_state state{{}, courant_number * box.volume / widest / (sound + 2 * viscous_speed)};
    for (int corner = 0; corner < corners; ++corner)
      state.force.at[corner] = stress * box.gradient(corner);
    const double drag = hourglass_damping * density * widest * (sound + closing) / 4;
    for (const int mode : {3, 5, 6, 7}) {
      const vector pattern = motion.part_in(mode);
      for (int corner = 0; corner < corners; ++corner) {
        state.force.at[corner] = state.force.at[corner] + (-drag * sign_of(corner, mode)) * pattern;
      }
    }
    return state;
  }

  // The gas is in a closed box, along whose walls it slides.
  TALLY_FUNCTION void accelerate(index_t node, double step) const {
    old_velocity[node] = velocity[node];
    index_t rest = node;
    for (int axis = 0; axis < axes; ++axis, rest /= side + 1) {
      const bool on_wall = rest % (side + 1) == 0 || rest % (side + 1) == side;
      if (!on_wall) velocity[node][axis] += step * force[axis][node] / node_mass[node];
      force[axis][node] = 0;
    }
  }

  [[nodiscard]] TALLY_FUNCTION vector mean_velocity(index_t node) const {
    return 0.5 * (old_velocity[node] + velocity[node]);
  }

  // An element loses just the work that its forces did on its nodes, so total energy is conserved.
  TALLY_FUNCTION void do_work(index_t element, double step) const {
    const element_state state = state_of(element, old_velocity);
    double power = 0;
    for (int corner = 0; corner < corners; ++corner) {
      power += dot(state.force.at[corner], mean_velocity(nodes[corners * element + corner]));
    }
    energy[element] -= step * power;
  }
};

}  // namespace hydro
