#include "tasks.isph"

task void hash(const uniform uint32 keys[], uniform uint32 hashes[], uniform uint32 seed, uniform int count) {
  foreach (i = START(count) ... END(count)) {
    uint32 k = keys[i] * 0xcc9e2d51u;
    k = ((k << 15) | (k >> 17)) * 0x1b873593u;
    uint32 h = seed ^ k;
    h = (((h << 13) | (h >> 19)) * 5 + 0xe6546b64u) ^ 4;
    h = (h ^ (h >> 16)) * 0x85ebca6bu;
    h = (h ^ (h >> 13)) * 0xc2b2ae35u;
    hashes[i] = h ^ (h >> 16);
  }
}

export void twin(const uniform uint32 keys[], uniform uint32 hashes[], uniform int seed, uniform int count) {
  PARALLEL(hash(keys, hashes, seed, count));
}
