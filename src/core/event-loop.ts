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
