#include "tasks.isph"

#define RADIANS (PI / 180)

task void measure(const uniform float latitudes[], const uniform float longitudes[], uniform float out[],
                  uniform float latitude, uniform float longitude, uniform int count) {
  uniform float narrowing = cos(latitude * RADIANS);
  foreach (i = START(count) ... END(count)) {
    float north = sin((latitudes[i] - latitude) * (RADIANS / 2));
    float east = sin((longitudes[i] - longitude) * (RADIANS / 2));
    float h = north * north + narrowing * cos(latitudes[i] * RADIANS) * east * east;
    out[i] = 2 * 6371 * asin(sqrt(h));
  }
}

export void twin(const uniform float latitudes[], const uniform float longitudes[], uniform float out[],
                 uniform float latitude, uniform float longitude, uniform int count) {
  PARALLEL(measure(latitudes, longitudes, out, latitude, longitude, count));
}
