/** Stops a worker, and resolves once it has drained. */
type Drain = (error: unknown) => Promise<unknown>;

const drains = new Set<Drain>();

/**
 * Has an uncaught exception drain this worker before it ends the process, so that one tool's fault does not cut off the
 * calls of other runs. A program with a handler of its own keeps that alone. It gives the function that undoes this.
 */
export function drainOnCrash(drain: Drain): () => void {
  if (!drains.size) process.on('uncaughtException', onCrash);
  drains.add(drain);
  return () => {
    drains.delete(drain);
    if (!drains.size) process.off('uncaughtException', onCrash);
  };
}

function onCrash(error: unknown): void {
  if (process.listenerCount('uncaughtException') > 1) return;
  process.exitCode = 1;
  // The program may hold other things open, and is in no state to go on.
  void Promise.allSettled([...drains].map((drain) => drain(error))).then(() =>
    setTimeout(() => process.exit(1), 100).unref(),
  );
}
