export type Soon<Value> = Value | Promise<Value>;

let turn: Promise<void> | undefined;

/** Settles once the event loop has taken in all that is waiting, for all its callers at once. */
export function endOfTurn(): Promise<void> {
  turn ??= new Promise((resolve) =>
    setImmediate(() => {
      turn = undefined;
      resolve();
    }),
  );
  return turn;
}

/** Runs work one piece at a time, in the order that it came. */
export class Turns {
  private last: Promise<unknown> = Promise.resolve();

  take<Result>(work: () => Soon<Result>): Promise<Result> {
    const result = this.last.then(work);
    this.last = result.catch(() => undefined);
    return result;
  }
}
