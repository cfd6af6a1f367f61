// The geometry of one element. Corner c lies on the far side of axis k if bit k of c is set.
#pragma once

#include <tally/core.hpp>

namespace hydro {

inline constexpr int corners = 8;
inline constexpr int axes = 3;

struct vector {
  double at[axes] = {};

  TALLY_FUNCTION double& operator[](int axis) { return at[axis]; }
  TALLY_FUNCTION double operator[](int axis) const { return at[axis]; }
};

TALLY_FUNCTION inline vector operator+(vector a, vector b) {
  return {{a[0] + b[0], a[1] + b[1], a[2] + b[2]}};
}

TALLY_FUNCTION inline vector operator*(double scale, vector a) {
  return {{scale * a[0], scale * a[1], scale * a[2]}};
}

TALLY_FUNCTION inline double dot(vector a, vector b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

TALLY_FUNCTION inline vector cross(vector a, vector b) {
  return {{a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]}};
}

// The product of a corner's sides, each -1 or 1, along the axes in `mode`. The modes of one axis
// are the element's edges. Those of two or three are its hourglass patterns, which change no
// volume.
TALLY_FUNCTION inline double sign_of(int corner, int mode) {
  const int near = ~corner & mode;
  return ((near ^ (near >> 1) ^ (near >> 2)) & 1) != 0 ? -1 : 1;
}

// A position or a velocity at each corner.
struct corner_vectors {
  vector at[corners];

  // For one axis, this is the mean of the four edges along it.
  [[nodiscard]] TALLY_FUNCTION vector part_in(int mode) const {
    vector total;
    for (int corner = 0; corner < corners; ++corner)
      total = total + sign_of(corner, mode) * at[corner];
    return 0.25 * total;
  }
};

// The element as the box that its mean edges span.
struct shape {
  vector face[axes];  // areas, pointing along each axis
  double volume;

  TALLY_FUNCTION explicit shape(const corner_vectors& position) {
    const vector edge[] = {position.part_in(1), position.part_in(2), position.part_in(4)};
    for (int axis = 0; axis < axes; ++axis) {
      face[axis] = cross(edge[(axis + 1) % axes], edge[(axis + 2) % axes]);
    }
    volume = dot(edge[0], face[0]);
  }

  // How the volume grows as a corner moves.
  [[nodiscard]] TALLY_FUNCTION vector gradient(int corner) const {
    return 0.25 * (sign_of(corner, 1) * face[0] + sign_of(corner, 2) * face[1] +
                   sign_of(corner, 4) * face[2]);
  }
};

}  // namespace hydro
