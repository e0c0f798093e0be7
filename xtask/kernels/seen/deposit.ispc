#include "tasks.isph"

task void deposit(const uniform float positions[], const uniform float masses[], uniform float grids[],
                  uniform int count, uniform int cells) {
  uniform float *uniform grid = grids + taskIndex * cells;
  foreach (cell = 0 ... cells) grid[cell] = 0;
  for (uniform int first = START(count), end = END(count); first < end; first += 64) {
    uniform int length = min(64, end - first);
    uniform int targets[64];
    uniform float lefts[64], rights[64];
    foreach (i = 0 ... length) {
      float at = positions[first + i] * (cells - 1);
      int cell = (int)at;
      targets[i] = cell;
      lefts[i] = masses[first + i] * (1 - (at - cell));
      rights[i] = masses[first + i] * (at - cell);
    }
    // Lanes may share a cell, so they add in turn.
    for (uniform int i = 0; i < length; i++) {
      grid[targets[i]] += lefts[i];
      grid[targets[i] + 1] += rights[i];
    }
  }
}

task void merge(const uniform float grids[], uniform float grid[], uniform int cells) {
  foreach (cell = START(cells) ... END(cells)) {
    float sum = 0;
    for (uniform int part = 0; part < taskCount; part++) sum += grids[part * cells + cell];
    grid[cell] = sum;
  }
}

export void twin(const uniform float positions[], const uniform float masses[], uniform float grid[],
                 uniform int count, uniform int cells) {
  uniform float *uniform grids = SCRATCH(float, threadCount() * cells);
  PARALLEL(deposit(positions, masses, grids, count, cells));
  PARALLEL(merge(grids, grid, cells));
}
