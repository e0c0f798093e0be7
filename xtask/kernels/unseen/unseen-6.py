from twins import Cuda, Job, Tensor

SOURCE = r"""
KERNEL compose(IN(float4) lefts, IN(float4) rights, OUT(float4) out, int count) {
  int i = THREAD_X;
  if (i >= count) return;
  float4 a = lefts[i], b = rights[i];
  out[i] = make_float4(a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
                       a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
                       a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
                       a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z);
}
"""


def variants(a: Tensor, b: Tensor, out: Tensor, count: int) -> dict[str, Job]:
    return {"CUDA": Cuda(SOURCE).job("compose", count, a, b, out, count)}
