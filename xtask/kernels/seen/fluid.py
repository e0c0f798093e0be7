from twins import Cuda, Graph, Job, Tensor, in_order

SOURCE = r"""
#define GRAVITY 9.8f
#define STIFFNESS 400
#define WALL 3

struct Particle { float2 position, velocity, alongX, alongY; float volumeRatio, padding; };
struct Cell { float x, y, mass; };

// Where a coordinate lies among its three cells.
struct Axis { int base; float weights[3], offsets[3]; };

__device__ __forceinline__ Axis locate(float position, int size) {
  Axis axis;
  axis.base = (int)(position * size - 0.5f);
  float within = position * size - axis.base;
  axis.weights[0] = 0.5f * (1.5f - within) * (1.5f - within);
  axis.weights[1] = 0.75f - (within - 1) * (within - 1);
  axis.weights[2] = 0.5f * (within - 0.5f) * (within - 0.5f);
  for (int i = 0; i < 3; i++) axis.offsets[i] = (i - within) / size;
  return axis;
}

KERNEL toGrid(IN(Particle) particles, OUT(Cell) grid, int size, float dt, int count) {
  int at = THREAD_X;
  if (at >= count) return;
  Particle p = particles[at];
  float stress = -4 * dt * STIFFNESS * (p.volumeRatio - 1) * (size * size);
  Axis x = locate(p.position.x, size), y = locate(p.position.y, size);
  for (int j = 0; j < 3; j++) {
    for (int i = 0; i < 3; i++) {
      Cell* cell = &grid[(y.base + j) * size + x.base + i];
      float weight = x.weights[i] * y.weights[j], dx = x.offsets[i], dy = y.offsets[j];
      atomicAdd(&cell->x, weight * (p.velocity.x + (p.alongX.x + stress) * dx + p.alongY.x * dy));
      atomicAdd(&cell->y, weight * (p.velocity.y + p.alongX.y * dx + (p.alongY.y + stress) * dy));
      atomicAdd(&cell->mass, weight);
    }
  }
}

KERNEL updateGrid(IN(Cell) grid, OUT(float2) velocities, int size, float dt) {
  int x = THREAD_X, y = THREAD_Y;
  if (x >= size || y >= size) return;
  Cell cell = grid[y * size + x];
  float2 v = make_float2(0, 0);
  if (cell.mass > 0) v = make_float2(cell.x / cell.mass, cell.y / cell.mass - dt * GRAVITY);
  if ((x < WALL && v.x < 0) || (x > size - WALL && v.x > 0)) v.x = 0;
  if ((y < WALL && v.y < 0) || (y > size - WALL && v.y > 0)) v.y = 0;
  velocities[y * size + x] = v;
}

KERNEL toParticles(OUT(Particle) particles, IN(float2) velocities, int size, float dt, int count) {
  int at = THREAD_X;
  if (at >= count) return;
  Particle p = particles[at];
  Axis x = locate(p.position.x, size), y = locate(p.position.y, size);
  float scale = 4 * size * size;
  p.velocity = p.alongX = p.alongY = make_float2(0, 0);
  for (int j = 0; j < 3; j++) {
    for (int i = 0; i < 3; i++) {
      float2 v = velocities[(y.base + j) * size + x.base + i];
      float weight = x.weights[i] * y.weights[j];
      float dx = x.offsets[i] * scale, dy = y.offsets[j] * scale;
      float vx = weight * v.x, vy = weight * v.y;
      p.velocity.x += vx;
      p.velocity.y += vy;
      p.alongX.x += vx * dx;
      p.alongX.y += vy * dx;
      p.alongY.x += vx * dy;
      p.alongY.y += vy * dy;
    }
  }
  p.position.x += dt * p.velocity.x;
  p.position.y += dt * p.velocity.y;
  p.volumeRatio *= 1 + dt * (p.alongX.x + p.alongY.y);
  particles[at] = p;
}
"""


def variants(particles: Tensor, size: int, dt: float, steps: int, count: int) -> dict[str, Job]:
    cuda = Cuda(SOURCE)
    grid = particles.new_empty(3 * size * size)
    velocities = particles.new_empty(2 * size * size)
    step = in_order(
        grid.zero_,
        cuda.job("toGrid", count, particles, grid, size, dt, count),
        cuda.job("updateGrid", (size, size), grid, velocities, size, dt),
        cuda.job("toParticles", count, particles, velocities, size, dt, count),
    )
    return {"CUDA graph": Graph(*[step] * steps)}
