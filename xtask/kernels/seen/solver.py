import torch
from twins import Cuda, Graph, Job, Tensor

SOURCE = r"""
KERNEL multiply(IN(int) starts, IN(int) columns, IN(float) values, IN(float) x, OUT(float) product,
                int count) {
  int row = THREAD_X;
  if (row >= count) return;
  float sum = 0;
  for (int at = starts[row]; at < starts[row + 1]; at++) sum += values[at] * x[columns[at]];
  product[row] = sum;
}

KERNEL descend(OUT(float) x, OUT(float) residual, IN(float) direction, IN(float) product,
               IN(float) error, IN(float) curvature, int count) {
  int i = THREAD_X;
  if (i >= count) return;
  float stride = *error / *curvature;
  x[i] += stride * direction[i];
  residual[i] -= stride * product[i];
}

KERNEL turn(OUT(float) direction, IN(float) residual, IN(float) next, IN(float) error, int count) {
  int i = THREAD_X;
  if (i < count) direction[i] = residual[i] + *next / *error * direction[i];
}
"""


def variants(
    starts: Tensor,
    columns: Tensor,
    values: Tensor,
    b: Tensor,
    x: Tensor,
    tolerance: float,
    count: int,
) -> dict[str, Job]:
    cuda = Cuda(SOURCE)
    matrix = torch.sparse_csr_tensor(starts, columns, values, (count, count), device=b.device)
    residual, direction, product = (torch.zeros_like(b) for _ in range(3))
    error, curvature, next_error = (b.new_ones(()) for _ in range(3))

    def iterate_in_pytorch() -> None:
        product = torch.mv(matrix, direction)
        stride = error / torch.dot(direction, product)
        x.addcmul_(direction, stride)
        residual.addcmul_(product, stride, value=-1)
        next_error = torch.dot(residual, residual)
        torch.addcmul(residual, direction, next_error / error, out=direction)
        error.copy_(next_error)

    iterate_in_cuda = Graph(
        cuda.job("multiply", count, starts, columns, values, direction, product, count),
        lambda: torch.dot(direction, product, out=curvature),
        cuda.job("descend", count, x, residual, direction, product, error, curvature, count),
        lambda: torch.dot(residual, residual, out=next_error),
        cuda.job("turn", count, direction, residual, next_error, error, count),
        lambda: error.copy_(next_error),
    )

    # The host reads one number in each iteration, to know when to stop.
    def solve(iterate: Job) -> None:
        residual.copy_(b)
        direction.copy_(b)
        x.zero_()
        left = torch.dot(b, b, out=error).item()
        goal = tolerance * tolerance * left
        iterations = 0
        while left > goal and iterations < count:
            iterate()
            left = error.item()
            iterations += 1

    return {
        "PyTorch": lambda: solve(iterate_in_pytorch),
        "PyTorch and CUDA graph": lambda: solve(iterate_in_cuda),
    }
