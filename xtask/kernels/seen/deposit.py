from twins import Cuda, Job, Tensor, in_order

SOURCE = r"""
KERNEL deposit(IN(float) positions, IN(float) masses, OUT(float) grid, int count, int cells) {
  int i = THREAD_X;
  if (i >= count) return;
  // Few of its bits are left for the fraction, so fusing it into `at - cell` changes the answer.
  float at = __fmul_rn(positions[i], cells - 1);
  int cell = (int)floorf(at);
  atomicAdd(&grid[cell], masses[i] * (1 - (at - cell)));
  atomicAdd(&grid[cell + 1], masses[i] * (at - cell));
}
"""


def variants(
    positions: Tensor, masses: Tensor, grid: Tensor, count: int, cells: int
) -> dict[str, Job]:
    def add_by_index() -> None:
        at = positions * (cells - 1)
        cell = at.int()
        upper = masses * at.frac_()
        grid.index_add_(0, cell, masses - upper)
        grid[1:].index_add_(0, cell, upper)

    add = Cuda(SOURCE).job("deposit", count, positions, masses, grid, count, cells)
    return {"CUDA": in_order(grid.zero_, add), "PyTorch": in_order(grid.zero_, add_by_index)}
