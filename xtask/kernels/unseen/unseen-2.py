from twins import Cuda, Job, Tensor

SOURCE = r"""
#define RADIANS (3.14159265f / 180)

KERNEL distances(IN(float) latitudes, IN(float) longitudes, OUT(float) out, float latitude,
                 float longitude, int count) {
  int i = THREAD_X;
  if (i >= count) return;
  float north = sinf((latitudes[i] - latitude) * RADIANS / 2);
  float east = sinf((longitudes[i] - longitude) * RADIANS / 2);
  float h = north * north + cosf(latitude * RADIANS) * cosf(latitudes[i] * RADIANS) * east * east;
  out[i] = 2 * 6371 * asinf(sqrtf(h));
}
"""


def variants(
    latitudes: Tensor,
    longitudes: Tensor,
    out: Tensor,
    latitude: float,
    longitude: float,
    count: int,
) -> dict[str, Job]:
    arguments = (latitudes, longitudes, out, latitude, longitude, count)
    return {"CUDA": Cuda(SOURCE).job("distances", count, *arguments)}
