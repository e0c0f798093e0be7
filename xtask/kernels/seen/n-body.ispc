#include "tasks.isph"

struct Vector { double x, y, z; };
struct Body { double x, y, z, mass; };

task void accelerate(const uniform Body bodies[], uniform Vector accelerations[], uniform double softening,
                     uniform int count) {
  foreach (i = START(count) ... END(count)) {
    double x = bodies[i].x, y = bodies[i].y, z = bodies[i].z;
    Vector sum = {0, 0, 0};
    for (uniform int j = 0; j < count; j++) {
      double dx = bodies[j].x - x, dy = bodies[j].y - y, dz = bodies[j].z - z;
      double squared = dx * dx + dy * dy + dz * dz + softening;
      double pull = bodies[j].mass / (squared * sqrt(squared));
      sum.x += dx * pull;
      sum.y += dy * pull;
      sum.z += dz * pull;
    }
    accelerations[i] = sum;
  }
}

export void twin(const uniform Body bodies[], uniform Vector accelerations[], uniform double softening,
                 uniform int count) {
  PARALLEL(accelerate(bodies, accelerations, softening, count));
}
