"use typeshade";

import { bell } from "./bell.shade.ts";

export interface Peak {
  at: u32;
  height: f32;
}

export function lerp(from: f32, to: f32, t: f32): f32 {
  return from + (to - from) * t;
}

export function blur(source: array<f32>, blurred: array<f32>, sigma: f32): void {
  const reach = i32(ceil(3.0 * sigma));
  const last = i32(source.length) - 1;
  for (let i: i32 = 0; i <= last; i++) {
    let total = 0.0;
    let weights = 0.0;
    for (let offset: i32 = -reach; offset <= reach; offset++) {
      const weight = bell(f32(offset), sigma);
      total += weight * source[clamp(i + offset, 0, last)];
      weights += weight;
    }
    blurred[i] = total / weights;
  }
}

export function energy(samples: array<f32>): f32 {
  return samples.reduce((total, sample) => total + sample * sample, 0.0);
}

export function findPeaks(samples: array<f32>, floor: f32): array<Peak> {
  const peaks: Peak[] = [];
  for (let i: i32 = 1; i < i32(samples.length) - 1; i++) {
    const height = samples[i];
    if (height > floor && height > samples[i - 1] && height >= samples[i + 1]) {
      peaks.push({ at: u32(i), height });
    }
  }
  return peaks;
}
