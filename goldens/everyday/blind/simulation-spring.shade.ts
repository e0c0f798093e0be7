"use typeshade";

interface SpringConfig {
  stiffness: number;
  damping: number;
  mass?: number;
}

export function main(start: number, config: SpringConfig, duration: number): [number, number] {
  const { stiffness, damping, mass = 1 } = config;
  const dt = 1 / 64;
  let position = start;
  let velocity = 0;
  for (let t = 0; t < duration; t += dt) {
    const force = -stiffness * position - damping * velocity;
    velocity += (force / mass) * dt;
    position += velocity * dt;
  }
  return [position, velocity];
}
