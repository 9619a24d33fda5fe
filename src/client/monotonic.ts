/** Milliseconds from an arbitrary start, which may be a moment ago. Setting the machine's clock doesn't move it. */
export type Monotonic = () => number;

export const systemMonotonic: Monotonic = (): number => performance.now();

/** Before every reading, for what has not happened yet. */
export const LONG_AGO: number = Number.NEGATIVE_INFINITY;
