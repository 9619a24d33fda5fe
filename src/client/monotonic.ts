/** A timer in milliseconds that setting the machine's clock doesn't move. Its zero may be only a moment ago. */
export type Monotonic = () => number;

export const systemMonotonic: Monotonic = (): number => performance.now();

/** A time that is earlier than every reading of the timer. It stands for an event that has not happened yet. */
export const LONG_AGO: number = Number.NEGATIVE_INFINITY;
