from twins import Cuda, Job, Tensor

SOURCE = r"""
KERNEL hashKeys(IN(unsigned) keys, OUT(unsigned) hashes, int seed, int count) {
  int i = THREAD_X;
  if (i >= count) return;
  unsigned k = keys[i] * 0xcc9e2d51u;
  k = (k << 15 | k >> 17) * 0x1b873593u;
  unsigned h = seed ^ k;
  h = ((h << 13 | h >> 19) * 5 + 0xe6546b64u) ^ 4;
  h = (h ^ h >> 16) * 0x85ebca6bu;
  h = (h ^ h >> 13) * 0xc2b2ae35u;
  hashes[i] = h ^ h >> 16;
}
"""


def variants(keys: Tensor, hashes: Tensor, seed: int, count: int) -> dict[str, Job]:
    return {"CUDA": Cuda(SOURCE).job("hashKeys", count, keys, hashes, seed, count)}
