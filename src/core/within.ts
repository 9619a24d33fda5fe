/** Waits at most `time` milliseconds for a result, and then resolves to undefined. The work itself isn't cancelled. */
export function within<Result>(time: number, work: Promise<Result>): Promise<Result | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const timeUp = new Promise<undefined>((resolve) => {
    timer = setTimeout(resolve, time, undefined);
  });
  return Promise.race([work, timeUp]).finally(() => clearTimeout(timer));
}
