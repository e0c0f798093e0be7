// Lets the garbage collector free the residents that an application drops.

const BYTES_BETWEEN_PAUSES = 64 << 20;

let bytesSincePause = 0;

/**
 * A collector is blind to the use of memory within the module, and would wait until that grew again.
 * It does count these buffers, which take no real memory as they are never touched.
 */
const ballast = new WeakMap<object, ArrayBuffer>();

/** Counts the memory of a new resident. */
export function noteResident(handle: { size(): number }): void {
  const wasDue = isCollectionDue();
  bytesSincePause += handle.size();
  if (!wasDue && isCollectionDue()) ballast.set(handle, new ArrayBuffer(BYTES_BETWEEN_PAUSES));
}

export function isCollectionDue(): boolean {
  return bytesSincePause >= BYTES_BETWEEN_PAUSES;
}

/**
 * Finalisers run only between the tasks of the event loop, which a loop of awaited calls never
 * reaches. A timer would be slowed in a hidden page, and stopped by a test's fake clock.
 */
export async function letFinalisersRun(): Promise<void> {
  bytesSincePause = 0;
  const { port1, port2 } = new MessageChannel();
  await new Promise((resolve) => {
    port1.addEventListener("message", resolve);
    port1.start();
    port2.postMessage(undefined);
  });
  port1.close();
}
