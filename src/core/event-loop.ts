let turn: Promise<void> | undefined;

/** Resolves once the event loop has handled all pending I/O. All callers in one turn share a promise. */
export function endOfTurn(): Promise<void> {
  turn ??= new Promise((resolve) =>
    setImmediate(() => {
      turn = undefined;
      resolve();
    }),
  );
  return turn;
}
