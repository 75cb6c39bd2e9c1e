export interface Pool {
  /** Runs `work` once there is a free place, in the order of asking. */
  <Result>(work: () => Promise<Result>): Promise<Result>;
  /** For work that has a place: lends that to others while it waits for something. */
  aside<Result>(wait: () => Promise<Result>): Promise<Result>;
}

export function pool(places: number): Pool {
  let free = places;
  const waiting: (() => void)[] = [];
  const queue = (): Promise<void> => new Promise((resolve) => waiting.push(resolve));
  const leave = (): void => {
    free++;
    waiting.shift()?.();
  };
  const enter = async <Result>(work: () => Promise<Result>): Promise<Result> => {
    if (--free < 0) await queue();
    return work().finally(leave);
  };
  const aside: Pool['aside'] = (wait) => {
    leave();
    return wait().finally(() => (--free < 0 ? queue() : undefined));
  };
  return Object.assign(enter, { aside });
}
