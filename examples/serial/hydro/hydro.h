// Lagrangian hydrodynamics of an ideal gas in two dimensions: the mesh moves with the gas. Nodes
// carry position and velocity, and the quadrilateral elements between them carry internal energy.
#pragma once

static const double heat_capacity_ratio = 1.4;

struct mesh {
  int nodes;
  double *x, *y;
  double *vx, *vy;
  double *mean_vx, *mean_vy;  // over the last step
  double *fx, *fy;
  double* node_mass;

  int elements;
  double element_mass;
  int* corner_node;               // four to an element, anticlockwise
  double *corner_fx, *corner_fy;  // the force of an element on each of those nodes
  double* energy;                 // internal, per unit of mass
  double* stable_step;
};

// Finds every element's stable step and corner forces, and adds those up on the nodes.
void compute_forces(struct mesh* mesh);
