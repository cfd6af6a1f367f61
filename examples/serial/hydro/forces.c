// The force on a node is the integral of the stress against the gradient of its bilinear shape
// function. Each element gives its part by Gauss's rule of three by three points.
#include <math.h>

#include "hydro.h"

static const double gauss_point[3] = {-0.7745966692414834, 0, 0.7745966692414834};
static const double gauss_weight[3] = {5.0 / 9, 8.0 / 9, 5.0 / 9};
static const double corner_u[4] = {-1, 1, 1, -1};
static const double corner_v[4] = {-1, -1, 1, 1};

// Artificial viscosity spreads a shock over a few elements.
static const double linear_viscosity = 0.25;
static const double quadratic_viscosity = 1;

static void gather(const double* field, const int* nodes, double corners[4]) {
  for (int c = 0; c < 4; c++) corners[c] = field[nodes[c]];
}

static double dot(const double a[4], const double b[4]) {
  double sum = 0;
  for (int c = 0; c < 4; c++) sum += a[c] * b[c];
  return sum;
}

// The gradients of the shape functions at (u, v) of the square [-1, 1]^2.
static void shape_gradients(const double x[4], const double y[4], double u, double v, double ddx[4],
                            double ddy[4]) {
  double ddu[4];
  double ddv[4];
  for (int c = 0; c < 4; c++) {
    ddu[c] = corner_u[c] * (1 + corner_v[c] * v) / 4;
    ddv[c] = corner_v[c] * (1 + corner_u[c] * u) / 4;
  }
  const double xu = dot(x, ddu);
  const double xv = dot(x, ddv);
  const double yu = dot(y, ddu);
  const double yv = dot(y, ddv);
  const double jacobian = xu * yv - xv * yu;
  for (int c = 0; c < 4; c++) {
    ddx[c] = (yv * ddu[c] - yu * ddv[c]) / jacobian;
    ddy[c] = (xu * ddv[c] - xv * ddu[c]) / jacobian;
  }
}

// Returns the element's stable step.
static double element_forces(const struct mesh* mesh, int e, const int nodes[4], double fx[4],
                             double fy[4]) {
  double x[4];
  double y[4];
  double vx[4];
  double vy[4];
  gather(mesh->x, nodes, x);
  gather(mesh->y, nodes, y);
  gather(mesh->vx, nodes, vx);
  gather(mesh->vy, nodes, vy);
  for (int c = 0; c < 4; c++) fx[c] = fy[c] = 0;

  const double pressure_per_density = (heat_capacity_ratio - 1) * fmax(mesh->energy[e], 0);
  const double sound_speed = sqrt(heat_capacity_ratio * pressure_per_density);
  double fastest_rate = 0;
  for (int q = 0; q < 9; q++) {
    double ddx[4];
    double ddy[4];
    shape_gradients(x, y, gauss_point[q / 3], gauss_point[q % 3], ddx, ddy);
    const double strain_xx = dot(vx, ddx);
    const double strain_yy = dot(vy, ddy);
    const double strain_xy = (dot(vx, ddy) + dot(vy, ddx)) / 2;
    const double compression = fmax(-strain_xx - strain_yy, 0);
    const double width = 1 / sqrt(dot(ddx, ddx) + dot(ddy, ddy));
    const double viscosity =
        width * (linear_viscosity * sound_speed + quadratic_viscosity * width * compression);

    // The mass that a point stands for never changes.
    const double mass = mesh->element_mass * gauss_weight[q / 3] * gauss_weight[q % 3] / 4;
    const double stress_xx = viscosity * strain_xx - pressure_per_density;
    const double stress_yy = viscosity * strain_yy - pressure_per_density;
    const double stress_xy = viscosity * strain_xy;
    for (int c = 0; c < 4; c++) {
      fx[c] -= mass * (stress_xx * ddx[c] + stress_xy * ddy[c]);
      fy[c] -= mass * (stress_xy * ddx[c] + stress_yy * ddy[c]);
    }
    const double rate = (sound_speed + 2 * viscosity / width) / width;
    if (rate > fastest_rate) fastest_rate = rate;
  }
  return 1 / fastest_rate;
}

void compute_forces(struct mesh* mesh) {
  for (int n = 0; n < mesh->nodes; n++) mesh->fx[n] = mesh->fy[n] = 0;

  for (int e = 0; e < mesh->elements; e++) {
    const int first = 4 * e;
    double fx[4];
    double fy[4];
    mesh->stable_step[e] = element_forces(mesh, e, &mesh->corner_node[first], fx, fy);
    for (int c = 0; c < 4; c++) {
      const int n = mesh->corner_node[first + c];
      mesh->fx[n] += fx[c];
      mesh->fy[n] += fy[c];
      mesh->corner_fx[first + c] = fx[c];
      mesh->corner_fy[first + c] = fy[c];
    }
  }
}
