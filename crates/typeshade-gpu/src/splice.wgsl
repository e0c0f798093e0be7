// Replaces some bits of one word.

struct Job { word: u32, mask: u32, bits: u32, unused: u32 }

@group(0) @binding(0) var<storage, read_write> words: array<u32>;
@group(0) @binding(1) var<uniform> job: Job;

@compute @workgroup_size(1)
fn splice() {
  words[job.word] = (words[job.word] & ~job.mask) | job.bits;
}
