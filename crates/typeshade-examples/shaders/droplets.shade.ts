"use typeshade";

// Smoothed particle hydrodynamics in the unit square. A counting sort groups the particles by cell.

const GRAVITY = 9.8;
const STIFFNESS = 20;
const REST_DENSITY = 2;

export class Droplets {
  positions: vec2[];
  velocities: vec2[];

  move(forces: vec2[], dt: f32): void {
    for (let i = 0; i < this.positions.length; i++) {
      const free = this.positions[i] + dt * (this.velocities[i] + dt * forces[i]);
      const kept = clamp(free, vec2(0), vec2(1));
      this.velocities[i] = (kept - this.positions[i]) / dt;
      this.positions[i] = kept;
    }
  }
}

function cellOf(position: vec2, size: i32): vec2i {
  return min(vec2i(position * f32(size)), vec2i(size - 1));
}

// Cell `k` gets the particles from `order[starts[k]]` up to `order[starts[k + 1]]`.
function sortByCell(positions: vec2[], size: i32, starts: Int32Array, order: Int32Array): void {
  const keys = positions.map((position) => cellOf(position, size).y * size + cellOf(position, size).x);
  starts.fill(0);
  for (const key of keys) starts[key + 1]++;
  for (let k = 1; k < starts.length; k++) starts[k] += starts[k - 1];
  const next = starts.slice();
  for (let i = 0; i < keys.length; i++) order[next[keys[i]]++] = i;
}

/** Moves the particles on by some steps. They feel each other within `1 / size`. */
export function advance(droplets: Droplets, size: i32, dt: f32, steps: i32): void {
  const count = droplets.positions.length;
  const starts = new Int32Array(size * size + 1);
  const order = new Int32Array(count);
  const pressures = new Float32Array(count);
  const forces = new Array<vec2>(count);

  // `away` is in units of the range.
  const forNeighbours = (i: i32, visit: (j: i32, away: vec2, closeness: f32) => void) => {
    const cell = cellOf(droplets.positions[i], size);
    for (let y = max(cell.y - 1, 0); y <= min(cell.y + 1, size - 1); y++) {
      const end = starts[y * size + min(cell.x + 2, size)];
      for (let at = starts[y * size + max(cell.x - 1, 0)]; at < end; at++) {
        const away = (droplets.positions[i] - droplets.positions[order[at]]) * f32(size);
        visit(order[at], away, max(1 - dot(away, away), 0));
      }
    }
  };

  for (let step = 0; step < steps; step++) {
    sortByCell(droplets.positions, size, starts, order);
    for (let i = 0; i < count; i++) {
      let density = 0.0;
      forNeighbours(i, (_j, _away, closeness) => {
        density += closeness ** 3;
      });
      pressures[i] = STIFFNESS * max(density - REST_DENSITY, 0);
    }
    for (let i = 0; i < count; i++) {
      let force = vec2(0, -GRAVITY);
      forNeighbours(i, (j, away, closeness) => {
        force += (pressures[i] + pressures[j]) * closeness * closeness * away;
      });
      forces[i] = force;
    }
    droplets.move(forces, dt);
  }
}
