import torch
from twins import Cuda, Graph, Job, Tensor, in_order

SOURCE = r"""
#define GRAVITY 9.8f
#define STIFFNESS 20
#define REST_DENSITY 2

__device__ int cellOf(float position, int size) { return min((int)(position * size), size - 1); }

__device__ int keyOf(float2 position, int size) {
  return cellOf(position.y, size) * size + cellOf(position.x, size);
}

KERNEL countCells(IN(float2) positions, OUT(int) counts, int size, int count) {
  int i = THREAD_X;
  if (i < count) atomicAdd(&counts[keyOf(positions[i], size) + 1], 1);
}

KERNEL place(IN(float2) positions, OUT(int) cursors, OUT(int) order, int size, int count) {
  int i = THREAD_X;
  if (i < count) order[atomicAdd(&cursors[keyOf(positions[i], size)], 1)] = i;
}

template <typename Visit>
__device__ void forNeighbours(int i, IN(float2) positions, IN(int) starts, IN(int) order, int size,
                              Visit visit) {
  float2 own = positions[i];
  int column = cellOf(own.x, size), row = cellOf(own.y, size);
  for (int y = max(row - 1, 0); y <= min(row + 1, size - 1); y++) {
    int end = starts[y * size + min(column + 2, size)];
    for (int at = starts[y * size + max(column - 1, 0)]; at < end; at++) {
      int j = order[at];
      float2 other = positions[j];
      float dx = (own.x - other.x) * size, dy = (own.y - other.y) * size;
      visit(j, dx, dy, fmaxf(1 - (dx * dx + dy * dy), 0));
    }
  }
}

KERNEL findPressures(IN(float2) positions, IN(int) starts, IN(int) order, OUT(float) pressures,
                     int size, int count) {
  int i = THREAD_X;
  if (i >= count) return;
  float density = 0;
  forNeighbours(i, positions, starts, order, size, [&](int, float, float, float closeness) {
    density += closeness * closeness * closeness;
  });
  pressures[i] = STIFFNESS * fmaxf(density - REST_DENSITY, 0);
}

KERNEL findForces(IN(float2) positions, IN(int) starts, IN(int) order, IN(float) pressures,
                  OUT(float2) forces, int size, int count) {
  int i = THREAD_X;
  if (i >= count) return;
  float2 force = make_float2(0, -GRAVITY);
  float pressure = pressures[i];
  forNeighbours(i, positions, starts, order, size, [&](int j, float dx, float dy, float closeness) {
    float push = (pressure + pressures[j]) * closeness * closeness;
    force.x += push * dx;
    force.y += push * dy;
  });
  forces[i] = force;
}

// Both axes move alike, so the pairs are one flat array.
KERNEL moveAll(OUT(float) positions, OUT(float) velocities, IN(float) forces, float dt, int count) {
  int i = THREAD_X;
  if (i >= count) return;
  float kept = fminf(fmaxf(positions[i] + dt * (velocities[i] + dt * forces[i]), 0), 1);
  velocities[i] = (kept - positions[i]) / dt;
  positions[i] = kept;
}
"""


def variants(
    positions: Tensor, velocities: Tensor, size: int, dt: float, steps: int, count: int
) -> dict[str, Job]:
    cuda = Cuda(SOURCE)
    counts, starts, cursors = (
        positions.new_empty(size * size + 1, dtype=torch.int32) for _ in range(3)
    )
    order = starts.new_empty(count)
    pressures = positions.new_empty(count)
    forces = torch.empty_like(positions)
    step = in_order(
        counts.zero_,
        cuda.job("countCells", count, positions, counts, size, count),
        lambda: torch.cumsum(counts, 0, dtype=torch.int32, out=starts),
        lambda: cursors.copy_(starts),
        cuda.job("place", count, positions, cursors, order, size, count),
        cuda.job("findPressures", count, positions, starts, order, pressures, size, count),
        cuda.job("findForces", count, positions, starts, order, pressures, forces, size, count),
        cuda.job("moveAll", 2 * count, positions, velocities, forces, dt, 2 * count),
    )
    return {"CUDA graph": Graph(*[step] * steps)}
