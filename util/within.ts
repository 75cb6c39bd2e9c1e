/** Rejects when `work` takes longer than `ms`. The work itself goes on, since users' code cannot be stopped. */
export function within<Result>(
  ms: number,
  work: Promise<Result>,
  message = `It gave no answer in ${Math.round(ms / 1000)} s.`,
): Promise<Result> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(message)), ms);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
