import numpy
from twins import Cuda, Job, Tensor

SOURCE = r"""
struct Vector { double x, y, z; };
struct __align__(16) Body { double x, y, z, mass; };

KERNEL accelerate(IN(Body) bodies, OUT(Vector) accelerations, double softening, int count) {
  int i = THREAD_X;
  if (i >= count) return;
  Body own = bodies[i];
  Vector sum = {0, 0, 0};
  for (int j = 0; j < count; j++) {
    Body other = bodies[j];
    double x = other.x - own.x, y = other.y - own.y, z = other.z - own.z;
    double squared = x * x + y * y + z * z + softening;
    double pull = other.mass / (squared * sqrt(squared));
    sum.x += x * pull;
    sum.y += y * pull;
    sum.z += z * pull;
  }
  accelerations[i] = sum;
}
"""


def variants(bodies: Tensor, accelerations: Tensor, softening: float, count: int) -> dict[str, Job]:
    arguments = (bodies, accelerations, numpy.float64(softening), count)
    return {"CUDA": Cuda(SOURCE).job("accelerate", count, *arguments)}
