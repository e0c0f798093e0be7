"use typeshade";

// Double pendulums that start a thousandth of a radian apart. A change in the last bit of one step
// grows until a pendulum is somewhere else altogether.
export function swing(angles: array<vec2>, steps: i32): void {
  const dt = 0.005;
  const gravity = 9.81;
  for (let i = 0; i < angles.length; i++) {
    let angle = vec2(2 + i / 1000, 2.5);
    let speed = vec2(0);
    for (let step = 0; step < steps; step++) {
      const s = Math.sin(angle.x - angle.y);
      const c = Math.cos(angle.x - angle.y);
      const upper = -s * speed.y * speed.y - 2 * gravity * Math.sin(angle.x);
      const lower = s * speed.x * speed.x - gravity * Math.sin(angle.y);
      speed += (vec2(upper - c * lower, 2 * lower - c * upper) / (2 - c * c)) * dt;
      angle += speed * dt;
    }
    angles[i] = angle;
  }
}
