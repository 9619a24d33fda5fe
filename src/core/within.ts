/** Waits for a result for at most `time` milliseconds, and then gives nothing. The work itself goes on. */
export function within<Result>(time: number, work: Promise<Result>): Promise<Result | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const timeUp = new Promise<undefined>((resolve) => {
    timer = setTimeout(resolve, time, undefined);
  });
  return Promise.race([work, timeUp]).finally(() => clearTimeout(timer));
}
