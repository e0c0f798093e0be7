#include "tasks.isph"

#define GRAVITY 9.8f
#define STIFFNESS 20
#define REST_DENSITY 2

struct Pair { float x, y; };

struct Droplets {
  uniform Pair *uniform positions, *uniform velocities;
  // Two for each particle, as in a `Pair`.
  uniform float *uniform forces;
  uniform float *uniform pressures;
  uniform int *uniform keys, *uniform starts, *uniform next, *uniform order;
  uniform int count, size;
};

static inline int cellOf(float position, uniform int size) { return min((int)(position * size), size - 1); }

task void findKeys(uniform Droplets d) {
  foreach (i = START(d.count) ... END(d.count)) {
    d.keys[i] = cellOf(d.positions[i].y, d.size) * d.size + cellOf(d.positions[i].x, d.size);
  }
}

static void sortByKey(uniform Droplets d) {
  uniform int cells = d.size * d.size;
  foreach (k = 0 ... cells + 1) d.starts[k] = 0;
  for (uniform int i = 0; i < d.count; i++) d.starts[d.keys[i] + 1]++;
  for (uniform int k = 1; k <= cells; k++) d.starts[k] += d.starts[k - 1];
  foreach (k = 0 ... cells) d.next[k] = d.starts[k];
  for (uniform int i = 0; i < d.count; i++) d.order[d.next[d.keys[i]]++] = i;
}

// Runs `visit` with `j`, `dx`, `dy` and `closeness` for each neighbour of particle `i`. The runs are so
// short that scalar code is faster than gathers.
#define FOR_NEIGHBOURS(visit)                                                                            \
  uniform Pair own = d.positions[i];                                                                     \
  uniform int column = d.keys[i] % d.size, row = d.keys[i] / d.size;                                     \
  for (uniform int y = max(row - 1, 0); y <= min(row + 1, d.size - 1); y++) {                            \
    uniform int end = d.starts[y * d.size + min(column + 2, d.size)];                                    \
    for (uniform int at = d.starts[y * d.size + max(column - 1, 0)]; at < end; at++) {                   \
      uniform int j = d.order[at];                                                                       \
      uniform float dx = (own.x - d.positions[j].x) * d.size, dy = (own.y - d.positions[j].y) * d.size;  \
      uniform float closeness = max(1 - (dx * dx + dy * dy), 0.0f);                                      \
      visit;                                                                                             \
    }                                                                                                    \
  }

task void findPressures(uniform Droplets d) {
  for (uniform int i = START(d.count), last = END(d.count); i < last; i++) {
    uniform float density = 0;
    FOR_NEIGHBOURS(density += closeness * closeness * closeness);
    d.pressures[i] = STIFFNESS * max(density - REST_DENSITY, 0.0f);
  }
}

task void findForces(uniform Droplets d) {
  for (uniform int i = START(d.count), last = END(d.count); i < last; i++) {
    uniform float forceX = 0, forceY = -GRAVITY, pressure = d.pressures[i];
    FOR_NEIGHBOURS({
      uniform float push = (pressure + d.pressures[j]) * closeness * closeness;
      forceX += push * dx;
      forceY += push * dy;
    });
    d.forces[2 * i] = forceX;
    d.forces[2 * i + 1] = forceY;
  }
}

// Both axes move alike, so the pairs are one flat array.
task void move(uniform Droplets d, uniform float dt) {
  uniform float *uniform positions = (uniform float *uniform)d.positions;
  uniform float *uniform velocities = (uniform float *uniform)d.velocities;
  foreach (i = START(2 * d.count) ... END(2 * d.count)) {
    float kept = clamp(positions[i] + dt * (velocities[i] + dt * d.forces[i]), 0.0f, 1.0f);
    velocities[i] = (kept - positions[i]) / dt;
    positions[i] = kept;
  }
}

export void twin(uniform Pair positions[], uniform Pair velocities[], uniform int size, uniform float dt,
                 uniform int steps, uniform int count) {
  uniform Droplets d;
  d.positions = positions;
  d.velocities = velocities;
  d.count = count;
  d.size = size;
  d.forces = SCRATCH(float, 3 * count);
  d.pressures = d.forces + 2 * count;
  d.keys = SCRATCH(int, 2 * count + 2 * size * size + 1);
  d.order = d.keys + count;
  d.next = d.order + count;
  d.starts = d.next + size * size;
  for (uniform int step = 0; step < steps; step++) {
    PARALLEL(findKeys(d));
    sortByKey(d);
    PARALLEL(findPressures(d));
    PARALLEL(findForces(d));
    PARALLEL(move(d, dt));
  }
}
