"use typeshade";

// A fluid in the unit square, by the moving least squares material point method (Hu and others, 2018).

export interface Particle {
  position: vec2;
  velocity: vec2;
  affine: mat2x2;
  volumeRatio: f32;
}

interface Cell {
  momentum: vec2;
  mass: f32;
}

const GRAVITY = 9.8;
const STIFFNESS = 400;
// The cells of each wall.
const WALL = 3;

// Visits the nine cells around a position, each with its weight and its offset from there.
function forNeighbours(position: vec2, size: i32, visit: (cell: i32, weight: f32, offset: vec2) => void): void {
  const base = vec2i(position * f32(size) - 0.5);
  const within = position * f32(size) - vec2(base);
  const before = 1.5 - within;
  const centre = within - 1;
  const after = within - 0.5;
  const weights = [0.5 * before * before, 0.75 - centre * centre, 0.5 * after * after];
  for (let j = 0; j < 3; j++) {
    for (let i = 0; i < 3; i++) {
      visit((base.y + j) * size + base.x + i, weights[i].x * weights[j].y, (vec2(i, j) - within) / f32(size));
    }
  }
}

function toGrid(particles: Particle[], grid: Cell[], size: i32, dt: f32): void {
  for (const particle of particles) {
    const stress = -4 * dt * STIFFNESS * (particle.volumeRatio - 1) * f32(size * size);
    forNeighbours(particle.position, size, (cell, weight, offset) => {
      grid[cell].momentum += weight * (particle.velocity + particle.affine * offset + stress * offset);
      grid[cell].mass += weight;
    });
  }
}

function updateGrid(grid: Cell[], velocities: vec2[], size: i32, dt: f32): void {
  for (let y = 0; y < size; y++) {
    for (let x = 0; x < size; x++) {
      const { momentum, mass } = grid[y * size + x];
      const velocity = mass > 0 ? momentum / mass - vec2(0, dt * GRAVITY) : vec2(0);
      if ((x < WALL && velocity.x < 0) || (x > size - WALL && velocity.x > 0)) velocity.x = 0;
      if ((y < WALL && velocity.y < 0) || (y > size - WALL && velocity.y > 0)) velocity.y = 0;
      velocities[y * size + x] = velocity;
    }
  }
}

function toParticles(particles: Particle[], velocities: vec2[], size: i32, dt: f32): void {
  for (let i = 0; i < particles.length; i++) {
    const { position, volumeRatio } = particles[i];
    let velocity = vec2(0);
    let affine = mat2x2(0, 0, 0, 0);
    forNeighbours(position, size, (cell, weight, offset) => {
      const share = weight * velocities[cell];
      velocity += share;
      affine += mat2x2(share * offset.x, share * offset.y) * f32(4 * size * size);
    });
    particles[i] = {
      position: position + dt * velocity,
      velocity,
      affine,
      volumeRatio: volumeRatio * (1 + dt * (affine[0].x + affine[1].y)),
    };
  }
}

/** Moves the particles on by some steps, over a grid of `size` by `size` cells. */
export function advance(particles: Particle[], size: i32, dt: f32, steps: i32): void {
  const velocities = new Array<vec2>(size * size);
  for (let step = 0; step < steps; step++) {
    const grid = Array.from({ length: size * size }, (): Cell => ({ momentum: vec2(0), mass: 0 }));
    toGrid(particles, grid, size, dt);
    updateGrid(grid, velocities, size, dt);
    toParticles(particles, velocities, size, dt);
  }
}
