#include "tasks.isph"

#define GRAVITY 9.8f
#define STIFFNESS 400
#define WALL 3

struct Pair { float x, y; };
struct Particle { Pair position, velocity, affine[2]; float volumeRatio, padding; };
struct Cell { float x, y, mass; };

// Where a coordinate lies among its three cells.
struct Axis { int base; float weights[3], offsets[3]; };

static inline Axis locate(float position, uniform int size) {
  Axis axis;
  axis.base = (int)(position * size - 0.5f);
  float within = position * size - axis.base;
  axis.weights[0] = 0.5f * (1.5f - within) * (1.5f - within);
  axis.weights[1] = 0.75f - (within - 1) * (within - 1);
  axis.weights[2] = 0.5f * (within - 0.5f) * (within - 0.5f);
  for (uniform int i = 0; i < 3; i++) axis.offsets[i] = (i - within) * (1.0f / size);
  return axis;
}

task void toGrid(const uniform Particle particles[], uniform Cell grids[], uniform int size, uniform float dt,
                 uniform int count) {
  uniform Cell *uniform grid = grids + taskIndex * size * size;
  memset(grid, 0, size * size * sizeof(uniform Cell));
  foreach (p = START(count) ... END(count)) {
    Particle particle = particles[p];
    float stress = -4 * dt * STIFFNESS * (particle.volumeRatio - 1) * (size * size);
    Axis x = locate(particle.position.x, size), y = locate(particle.position.y, size);
    uniform float shares[3][3][3][programCount];
    for (uniform int j = 0; j < 3; j++) {
      for (uniform int i = 0; i < 3; i++) {
        float weight = x.weights[i] * y.weights[j], dx = x.offsets[i], dy = y.offsets[j];
        shares[j][i][0][programIndex] =
            weight * (particle.velocity.x + (particle.affine[0].x + stress) * dx + particle.affine[1].x * dy);
        shares[j][i][1][programIndex] =
            weight * (particle.velocity.y + particle.affine[0].y * dx + (particle.affine[1].y + stress) * dy);
        shares[j][i][2][programIndex] = weight;
      }
    }
    int corners = y.base * size + x.base;
    // Lanes may share a cell, so they add in turn.
    foreach_active (lane) {
      uniform Cell *uniform corner = grid + extract(corners, (uniform int)lane);
      for (uniform int j = 0; j < 3; j++) {
        for (uniform int i = 0; i < 3; i++) {
          corner[j * size + i].x += shares[j][i][0][lane];
          corner[j * size + i].y += shares[j][i][1][lane];
          corner[j * size + i].mass += shares[j][i][2][lane];
        }
      }
    }
  }
}

task void updateGrid(const uniform Cell grids[], uniform float xs[], uniform float ys[], uniform int size,
                     uniform float dt) {
  for (uniform int y = START(size), end = END(size); y < end; y++) {
    foreach (x = 0 ... size) {
      float vx = 0, vy = 0, mass = 0;
      for (uniform int part = 0; part < taskCount; part++) {
        Cell cell = grids[(part * size + y) * size + x];
        vx += cell.x;
        vy += cell.y;
        mass += cell.mass;
      }
      vx = select(mass > 0, vx / mass, 0.0f);
      vy = select(mass > 0, vy / mass - dt * GRAVITY, 0.0f);
      if ((x < WALL && vx < 0) || (x > size - WALL && vx > 0)) vx = 0;
      if ((y < WALL && vy < 0) || (y > size - WALL && vy > 0)) vy = 0;
      xs[y * size + x] = vx;
      ys[y * size + x] = vy;
    }
  }
}

task void toParticles(uniform Particle particles[], const uniform float xs[], const uniform float ys[],
                      uniform int size, uniform float dt, uniform int count) {
  uniform float scale = 4 * size * size;
  foreach (p = START(count) ... END(count)) {
    Pair position = particles[p].position;
    Axis x = locate(position.x, size), y = locate(position.y, size);
    Pair velocity = {0, 0}, alongX = {0, 0}, alongY = {0, 0};
    for (uniform int j = 0; j < 3; j++) {
      for (uniform int i = 0; i < 3; i++) {
        int cell = (y.base + j) * size + x.base + i;
        float weight = x.weights[i] * y.weights[j];
        float vx = weight * xs[cell], vy = weight * ys[cell];
        velocity.x += vx;
        velocity.y += vy;
        alongX.x += vx * (x.offsets[i] * scale);
        alongX.y += vy * (x.offsets[i] * scale);
        alongY.x += vx * (y.offsets[j] * scale);
        alongY.y += vy * (y.offsets[j] * scale);
      }
    }
    particles[p].position.x = position.x + dt * velocity.x;
    particles[p].position.y = position.y + dt * velocity.y;
    particles[p].velocity = velocity;
    particles[p].affine[0] = alongX;
    particles[p].affine[1] = alongY;
    particles[p].volumeRatio *= 1 + dt * (alongX.x + alongY.y);
  }
}

export void twin(uniform Particle particles[], uniform int size, uniform float dt, uniform int steps,
                 uniform int count) {
  uniform Cell *uniform grids = SCRATCH(Cell, threadCount() * size * size);
  uniform float *uniform xs = SCRATCH(float, 2 * size * size);
  uniform float *uniform ys = xs + size * size;
  for (uniform int step = 0; step < steps; step++) {
    PARALLEL(toGrid(particles, grids, size, dt, count));
    PARALLEL(updateGrid(grids, xs, ys, size, dt));
    PARALLEL(toParticles(particles, xs, ys, size, dt, count));
  }
}
