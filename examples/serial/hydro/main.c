// A blast wave spreads from one corner of a walled unit square of N by N elements. The square is a
// quarter of a cylindrical explosion of energy 1 in gas of density 1. Usage: hydro [N]
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "hydro.h"

static const long max_side = 10000;  // so that the number of corners fits an int
static const double blast_energy = 0.25;
static const double blast_radius = 0.1;
static const double ambient_energy = 1e-4;
static const double end_time = 0.5;
static const double courant_number = 0.4;

static bool allocate(struct mesh* mesh, int side) {
  mesh->nodes = (side + 1) * (side + 1);
  mesh->elements = side * side;
  const size_t nodes = (size_t)mesh->nodes;
  const size_t elements = (size_t)mesh->elements;
  mesh->x = calloc(nodes, sizeof(double));
  mesh->y = calloc(nodes, sizeof(double));
  mesh->vx = calloc(nodes, sizeof(double));
  mesh->vy = calloc(nodes, sizeof(double));
  mesh->mean_vx = calloc(nodes, sizeof(double));
  mesh->mean_vy = calloc(nodes, sizeof(double));
  mesh->fx = calloc(nodes, sizeof(double));
  mesh->fy = calloc(nodes, sizeof(double));
  mesh->node_mass = calloc(nodes, sizeof(double));
  mesh->corner_node = calloc(4 * elements, sizeof(int));
  mesh->corner_fx = calloc(4 * elements, sizeof(double));
  mesh->corner_fy = calloc(4 * elements, sizeof(double));
  mesh->energy = calloc(elements, sizeof(double));
  mesh->stable_step = calloc(elements, sizeof(double));
  return (bool)(mesh->x && mesh->y && mesh->vx && mesh->vy && mesh->mean_vx && mesh->mean_vy &&
                mesh->fx && mesh->fy && mesh->node_mass && mesh->corner_node && mesh->corner_fx &&
                mesh->corner_fy && mesh->energy && mesh->stable_step);
}

static void release(struct mesh* mesh) {
  free(mesh->x);
  free(mesh->y);
  free(mesh->vx);
  free(mesh->vy);
  free(mesh->mean_vx);
  free(mesh->mean_vy);
  free(mesh->fx);
  free(mesh->fy);
  free(mesh->node_mass);
  free(mesh->corner_node);
  free(mesh->corner_fx);
  free(mesh->corner_fy);
  free(mesh->energy);
  free(mesh->stable_step);
}

static void build_mesh(struct mesh* mesh, int side) {
  for (int i = 0; i <= side; i++) {
    for (int j = 0; j <= side; j++) {
      mesh->x[i * (side + 1) + j] = (double)j / side;
      mesh->y[i * (side + 1) + j] = (double)i / side;
    }
  }
  for (int e = 0; e < mesh->elements; e++) {
    const int first = 4 * e;
    const int lower_left = e + e / side;
    mesh->corner_node[first] = lower_left;
    mesh->corner_node[first + 1] = lower_left + 1;
    mesh->corner_node[first + 2] = lower_left + side + 2;
    mesh->corner_node[first + 3] = lower_left + side + 1;
  }
  mesh->element_mass = 1.0 / mesh->elements;
  for (int k = 0; k < 4 * mesh->elements; k++)
    mesh->node_mass[mesh->corner_node[k]] += mesh->element_mass / 4;
}

// The blast starts as a Gaussian of internal energy.
static void ignite(struct mesh* mesh, int side) {
  double total = 0;
  for (int e = 0; e < mesh->elements; e++) {
    const int row = e / side;
    const double r = hypot(row + 0.5, e % side + 0.5) / (side * blast_radius);
    mesh->energy[e] = exp(-r * r);
    total += mesh->element_mass * mesh->energy[e];
  }
  for (int e = 0; e < mesh->elements; e++)
    mesh->energy[e] = ambient_energy + mesh->energy[e] * blast_energy / total;
}

static double time_step(const struct mesh* mesh) {
  double step = INFINITY;
  for (int e = 0; e < mesh->elements; e++)
    if (mesh->stable_step[e] < step) step = mesh->stable_step[e];
  return courant_number * step;
}

// The walls push back, so that a node on one only slides along it.
static void apply_walls(struct mesh* mesh, int side) {
  const int row = side + 1;
  for (int j = 0; j < row; j++) mesh->fy[j] = mesh->fy[side * row + j] = 0;
  for (int i = 0; i < row; i++) {
    const int first = i * row;
    mesh->fx[first] = mesh->fx[first + side] = 0;
  }
}

static void move_nodes(struct mesh* mesh, double dt) {
  for (int n = 0; n < mesh->nodes; n++) {
    const double dvx = dt * mesh->fx[n] / mesh->node_mass[n];
    const double dvy = dt * mesh->fy[n] / mesh->node_mass[n];
    mesh->mean_vx[n] = mesh->vx[n] + dvx / 2;
    mesh->mean_vy[n] = mesh->vy[n] + dvy / 2;
    mesh->vx[n] += dvx;
    mesh->vy[n] += dvy;
    mesh->x[n] += dt * mesh->vx[n];
    mesh->y[n] += dt * mesh->vy[n];
  }
}

// An element loses the very work that its nodes gained, so the total energy is conserved.
static void update_energy(struct mesh* mesh, double dt) {
  for (int e = 0; e < mesh->elements; e++) {
    double power = 0;
    for (int k = 4 * e; k < 4 * e + 4; k++) {
      const int n = mesh->corner_node[k];
      power += mesh->corner_fx[k] * mesh->mean_vx[n] + mesh->corner_fy[k] * mesh->mean_vy[n];
    }
    mesh->energy[e] -= dt * power / mesh->element_mass;
  }
}

// Returns the number of steps.
static int simulate(struct mesh* mesh, int side) {
  int steps = 0;
  double remaining = end_time;
  while (remaining > 0) {
    compute_forces(mesh);
    apply_walls(mesh, side);
    const double dt = fmin(time_step(mesh), remaining);
    move_nodes(mesh, dt);
    update_energy(mesh, dt);
    remaining -= dt;
    steps++;
  }
  return steps;
}

static void report(const struct mesh* mesh) {
  double internal = 0;
  for (int e = 0; e < mesh->elements; e++) internal += mesh->element_mass * mesh->energy[e];

  double kinetic = 0;
  double moment = 0;
  double momentum_x = 0;
  double momentum_y = 0;
  for (int n = 0; n < mesh->nodes; n++) {
    const double speed = hypot(mesh->vx[n], mesh->vy[n]);
    const double energy = mesh->node_mass[n] * speed * speed / 2;
    kinetic += energy;
    moment += energy * hypot(mesh->x[n], mesh->y[n]);
    momentum_x += mesh->node_mass[n] * mesh->vx[n];
    momentum_y += mesh->node_mass[n] * mesh->vy[n];
  }
  printf("internal_energy %.15g\n", internal);
  printf("kinetic_energy %.15g\n", kinetic);
  printf("momentum_x %.15g\n", momentum_x);
  printf("momentum_y %.15g\n", momentum_y);
  printf("wave_radius %.15g\n", moment / kinetic);  // the mean, weighted by kinetic energy
}

int main(int argc, char** argv) {
  char* rest = NULL;
  const long requested = argc > 1 ? strtol(argv[1], &rest, 10) : 64;
  if (argc > 2 || (rest && *rest) || requested < 2 || requested > max_side) {
    fprintf(stderr, "usage: hydro [N], where N is a whole number from 2 to %ld\n", max_side);
    return 2;
  }
  const int side = (int)requested;
  struct mesh mesh;
  if (!allocate(&mesh, side)) {
    fprintf(stderr, "hydro: out of memory, so try a smaller N\n");
    release(&mesh);
    return 1;
  }
  build_mesh(&mesh, side);
  ignite(&mesh, side);
  printf("steps %d\n", simulate(&mesh, side));
  report(&mesh);
  release(&mesh);
  return 0;
}
