import torch
from twins import Cuda, Job, Tensor

SOURCE = r"""
KERNEL transform(IN(float) vertices, IN(float) matrix, OUT(float) positions, int count,
                 int stride) {
  int i = THREAD_X;
  if (i >= count) return;
  float x = vertices[i * stride], y = vertices[i * stride + 1], z = vertices[i * stride + 2];
  positions[3 * i] = matrix[0] * x + matrix[1] * y + matrix[2] * z + matrix[3];
  positions[3 * i + 1] = matrix[4] * x + matrix[5] * y + matrix[6] * z + matrix[7];
  positions[3 * i + 2] = matrix[8] * x + matrix[9] * y + matrix[10] * z + matrix[11];
}
"""


def variants(
    vertices: Tensor, matrix: Tensor, positions: Tensor, count: int, stride: int
) -> dict[str, Job]:
    points = vertices.view(count, stride)[:, :3]
    linear = matrix.view(3, 4)[:, :3].t().contiguous()
    shift = matrix.view(3, 4)[:, 3].contiguous()
    return {
        "CUDA": Cuda(SOURCE).job("transform", count, vertices, matrix, positions, count, stride),
        "PyTorch": lambda: torch.mm(points, linear).add_(shift),
    }
