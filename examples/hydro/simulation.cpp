#include "simulation.hpp"

#include <atomic>
#include <stdexcept>

namespace hydro {
namespace {

std::vector<int> connect(int side) {
  std::vector<int> nodes;
  for (int element = 0; element < side * side * side; ++element) {
    for (int corner = 0; corner < corners; ++corner) {
      const int x = element % side + corner % 2;
      const int y = element / side % side + corner / 2 % 2;
      const int z = element / side / side + corner / 4;
      nodes.push_back(x + (side + 1) * (y + (side + 1) * z));
    }
  }
  return nodes;
}

TALLY_FUNCTION void add_atomically(double& total, double term) {
#ifdef __CUDA_ARCH__
  atomicAdd(&total, term);
#else
  std::atomic_ref(total).fetch_add(term, std::memory_order_relaxed);
#endif
}

// FNV-1a.
template <class T>
void mix_in(std::uint64_t& hash, const tally::buffer<T>& values) {
  const std::vector<T> copy = values.to_host();
  const auto* const bytes = reinterpret_cast<const unsigned char*>(copy.data());
  for (std::size_t k = 0; k < copy.size() * sizeof(T); ++k)
    hash = (hash ^ bytes[k]) * 0x100000001B3;
}

}  // namespace

simulation::simulation(tally::any on, int side)
    : on_(on),
      elements_(index_t{side} * side * side),
      nodes_(index_t{side + 1} * (side + 1) * (side + 1)),
      connectivity_(on, connect(side)),
      plan_(on, connectivity_, nodes_),
      node_mass_(on, nodes_),
      position_(on, nodes_),
      velocity_(on, nodes_),
      old_velocity_(on, nodes_),
      force_{{{on, nodes_}, {on, nodes_}, {on, nodes_}}},
      energy_(on, elements_),
      gas_{.side = side,
           .element_mass = 1 / static_cast<double>(elements_),
           .nodes = connectivity_.data(),
           .node_mass = node_mass_.data(),
           .position = position_.data(),
           .velocity = velocity_.data(),
           .old_velocity = old_velocity_.data(),
           .force = {force_[0].data(), force_[1].data(), force_[2].data()},
           .energy = energy_.data()} {
  lay_out();
}

// A unit cube of unit density. One element has a unit of energy, and the rest are nearly cold.
void simulation::lay_out() {
  const gas g = gas_;
  tally::for_each(on_, nodes_, TALLY_LAMBDA((index_t node) {
    index_t rest = node;
    for (int axis = 0; axis < axes; ++axis, rest /= g.side + 1) {
      g.position[node][axis] = static_cast<double>(rest % (g.side + 1)) / g.side;
    }
  }));
  tally::for_each(on_, elements_, TALLY_LAMBDA((index_t element) {
    g.energy[element] = element == 0 ? 1 : 1e-9 * g.element_mass;
  }));
  plan_.add(TALLY_LAMBDA((index_t) { return g.element_mass / corners; }), node_mass_);
}

void simulation::add_forces_exactly() {
  const gas g = gas_;
  const auto forces_of = TALLY_LAMBDA((index_t element) {
    const element_state state = g.state_of(element, g.velocity);
    tally::contributions<double, corners, axes> forces;
    for (int corner = 0; corner < corners; ++corner) {
      for (int axis = 0; axis < axes; ++axis) forces(corner, axis) = state.force.at[corner][axis];
    }
    return forces;
  });
  plan_.add(forces_of, force_[0], force_[1], force_[2]);
}

void simulation::add_forces_atomically() {
  const gas g = gas_;
  tally::for_each(on_, elements_, TALLY_LAMBDA((index_t element) {
    const element_state state = g.state_of(element, g.velocity);
    for (int corner = 0; corner < corners; ++corner) {
      const int node = g.nodes[corners * element + corner];
      for (int axis = 0; axis < axes; ++axis) {
        add_atomically(g.force[axis][node], state.force.at[corner][axis]);
      }
    }
  }));
}

void simulation::step(assembly way) {
  const gas g = gas_;
  const auto stable_step =
      TALLY_LAMBDA((index_t element) { return g.state_of(element, g.velocity).stable_step; });
  const double step = tally::reduce(on_, elements_, stable_step, tally::minimum{});
  if (std::isnan(step) || step <= 0)
    throw std::runtime_error("the mesh has tangled: take fewer steps");

  if (way == assembly::exact) {
    add_forces_exactly();
  } else {
    add_forces_atomically();
  }
  tally::for_each(on_, nodes_, TALLY_LAMBDA((index_t node) { g.accelerate(node, step); }));
  tally::for_each(on_, elements_, TALLY_LAMBDA((index_t element) { g.do_work(element, step); }));
  tally::for_each(on_, nodes_, TALLY_LAMBDA((index_t node) {
    g.position[node] = g.position[node] + step * g.mean_velocity(node);
  }));
  time_ += step;
}

double simulation::total_energy() const {
  const gas g = gas_;
  const auto kinetic = TALLY_LAMBDA(
      (index_t node) { return g.node_mass[node] * dot(g.velocity[node], g.velocity[node]) / 2; });
  return (tally::accumulate(on_, energy_) + tally::accumulate(on_, nodes_, kinetic)).value();
}

double simulation::shock_radius() const {
  const gas g = gas_;
  const auto volume =
      TALLY_LAMBDA((index_t element) { return shape(g.at_corners(g.position, element)).volume; });
  const index_t densest = tally::reduce(on_, elements_, volume, tally::argmin{}).index;
  return tally::sum(on_, 1, TALLY_LAMBDA((index_t) {
    const vector centre = 0.5 * g.at_corners(g.position, densest).part_in(0);
    return std::sqrt(dot(centre, centre));
  }));
}

std::uint64_t simulation::fingerprint() const {
  std::uint64_t hash = 0xCBF29CE484222325;
  mix_in(hash, position_);
  mix_in(hash, velocity_);
  mix_in(hash, energy_);
  return hash;
}

}  // namespace hydro
