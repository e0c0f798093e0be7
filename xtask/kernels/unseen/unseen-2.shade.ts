"use typeshade";

const RADIANS = Math.PI / 180;

// Kilometres along the Earth's surface, by the haversine formula.
export function distances(
  latitudes: Float32Array,
  longitudes: Float32Array,
  out: Float32Array,
  latitude: number,
  longitude: number,
): void {
  for (let i = 0; i < out.length; i++) {
    const north = Math.sin(((latitudes[i] - latitude) * RADIANS) / 2);
    const east = Math.sin(((longitudes[i] - longitude) * RADIANS) / 2);
    const h = north * north + Math.cos(latitude * RADIANS) * Math.cos(latitudes[i] * RADIANS) * east * east;
    out[i] = 2 * 6371 * Math.asin(Math.sqrt(h));
  }
}
