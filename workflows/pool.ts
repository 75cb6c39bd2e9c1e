/** Runs `work` once there is a free place, in the order of asking. */
export type Pool = <Result>(work: () => Promise<Result>) => Promise<Result>;

export function pool(places: number): Pool {
  let free = places;
  const waiting: (() => void)[] = [];
  return async (work) => {
    if (--free < 0) await new Promise<void>((resolve) => waiting.push(resolve));
    return work().finally(() => {
      free++;
      waiting.shift()?.();
    });
  };
}
