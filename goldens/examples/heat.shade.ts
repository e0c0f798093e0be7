"use typeshade";

class Rod {
  constructor(public diffusivity: f32, public spacing: f32) {}

  change(left: f32, here: f32, right: f32, dt: f32): f32 {
    return (this.diffusivity * dt * (left - 2 * here + right)) / this.spacing ** 2;
  }
}

// One time step of heat along a rod with insulated ends. Returns the highest temperature.
export function diffuse(now: array<f32>, next: array<f32>, rod: Rod, dt: f32): f32 {
  let hottest = -273.15;
  for (let i = 0; i < now.length; i++) {
    const left = now[Math.max(i - 1, 0)];
    const right = now[Math.min(i + 1, now.length - 1)];
    next[i] = now[i] + rod.change(left, now[i], right, dt);
    if (next[i] > 45) console.warn("still hot at", i, next[i]);
    hottest = Math.max(hottest, next[i]);
  }
  return hottest;
}
