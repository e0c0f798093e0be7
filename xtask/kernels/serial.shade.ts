"use typeshade";

export function runningTotal(values: Float32Array, totals: Float32Array): void {
  let total = 0;
  for (let i = 0; i < values.length; i++) {
    total += values[i];
    totals[i] = total;
  }
}

function siftDown(heap: Int32Array, start: number, end: number): void {
  let parent = start;
  while (2 * parent + 1 < end) {
    let child = 2 * parent + 1;
    if (child + 1 < end && heap[child] < heap[child + 1]) child++;
    if (heap[parent] >= heap[child]) break;
    [heap[parent], heap[child]] = [heap[child], heap[parent]];
    parent = child;
  }
}

export function heapSort(keys: Int32Array): void {
  for (let start = (keys.length >> 1) - 1; start >= 0; start--) siftDown(keys, start, keys.length);
  for (let end = keys.length - 1; end > 0; end--) {
    [keys[0], keys[end]] = [keys[end], keys[0]];
    siftDown(keys, 0, end);
  }
}

export function editDistances(a: Int32Array, b: Int32Array, table: Int32Array): void {
  const width = b.length + 1;
  for (let j = 0; j < width; j++) table[j] = j;
  for (let i = 1; i <= a.length; i++) {
    table[i * width] = i;
    for (let j = 1; j < width; j++) {
      const at = i * width + j;
      const replaced = table[at - width - 1] + (a[i - 1] === b[j - 1] ? 0 : 1);
      table[at] = Math.min(replaced, table[at - width] + 1, table[at - 1] + 1);
    }
  }
}

function find(parents: Int32Array, start: number): number {
  let node = start;
  while (parents[node] !== node) {
    parents[node] = parents[parents[node]];
    node = parents[node];
  }
  return node;
}

export function unionFind(edges: Int32Array, parents: Int32Array): void {
  for (let node = 0; node < parents.length; node++) parents[node] = node;
  for (let i = 0; i < edges.length; i += 2) {
    const a = find(parents, edges[i]);
    const b = find(parents, edges[i + 1]);
    parents[Math.max(a, b)] = Math.min(a, b);
  }
}

export function lorenz(path: Float32Array, dt: number, steps: number): void {
  let x = 1;
  let y = 1;
  let z = 1;
  for (let step = 0; step < steps; step++) {
    const dx = 10 * (y - x);
    const dy = x * (28 - z) - y;
    const dz = x * y - 2.5 * z;
    x += dt * dx;
    y += dt * dy;
    z += dt * dz;
    path[3 * step] = x;
    path[3 * step + 1] = y;
    path[3 * step + 2] = z;
  }
}
