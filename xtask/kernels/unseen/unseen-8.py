import torch
from twins import Cuda, Graph, Job, Tensor

SOURCE = r"""
// The usual reduction: each thread strides over the points, and each warp makes one atomic change.
#define FOR_POINTS(i) for (int i = THREAD_X; i < count; i += gridDim.x * blockDim.x)

struct Sums { double x, y, covariance, variance; };

__device__ void addTo(double* total, double part) {
  for (int gap = warpSize / 2; gap > 0; gap /= 2) part += __shfl_down_sync(~0u, part, gap);
  if (threadIdx.x % warpSize == 0) atomicAdd(total, part);
}

KERNEL addPoints(IN(double) xs, IN(double) ys, Sums* sums, int count) {
  double x = 0, y = 0;
  FOR_POINTS(i) {
    x += xs[i];
    y += ys[i];
  }
  addTo(&sums->x, x);
  addTo(&sums->y, y);
}

KERNEL addProducts(IN(double) xs, IN(double) ys, Sums* sums, int count) {
  double meanX = sums->x / count, meanY = sums->y / count, covariance = 0, variance = 0;
  FOR_POINTS(i) {
    covariance += (xs[i] - meanX) * (ys[i] - meanY);
    variance += (xs[i] - meanX) * (xs[i] - meanX);
  }
  addTo(&sums->covariance, covariance);
  addTo(&sums->variance, variance);
}

KERNEL finish(IN(double) xs, IN(double) ys, IN(Sums) sums, OUT(double) fit, int count) {
  double slope = sums->covariance / sums->variance;
  double intercept = (sums->y - slope * sums->x) / count;
  double worst = 0;
  FOR_POINTS(i) worst = fmax(worst, fabs(ys[i] - slope * xs[i] - intercept));
  for (int gap = warpSize / 2; gap > 0; gap /= 2) {
    worst = fmax(worst, __shfl_down_sync(~0u, worst, gap));
  }
  // Doubles that are not negative have the order of their bits.
  if (threadIdx.x % warpSize == 0) atomicMax((long long*)&fit[2], __double_as_longlong(worst));
  if (THREAD_X == 0) {
    fit[0] = slope;
    fit[1] = intercept;
  }
}
"""


def variants(xs: Tensor, ys: Tensor, fit: Tensor, count: int) -> dict[str, Job]:
    def in_pytorch() -> None:
        x, y = xs.mean(), ys.mean()
        centred = xs - x
        slope = torch.dot(centred, ys - y) / torch.dot(centred, centred)
        intercept = y - slope * x
        least, most = torch.aminmax(torch.addcmul(ys, xs, slope, value=-1))
        worst = torch.maximum(most - intercept, intercept - least)
        torch.stack((slope, intercept, worst), out=fit)

    cuda = Cuda(SOURCE)
    sums = xs.new_empty(4)
    threads = min(count, 1 << 17)
    in_cuda = Graph(
        sums.zero_,
        fit.zero_,
        cuda.job("addPoints", threads, xs, ys, sums, count),
        cuda.job("addProducts", threads, xs, ys, sums, count),
        cuda.job("finish", threads, xs, ys, sums, fit, count),
    )
    return {"PyTorch graph": Graph(in_pytorch), "CUDA graph": in_cuda}
