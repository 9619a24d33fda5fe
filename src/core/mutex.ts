/** Runs work one piece at a time, in the order that it came. */
export class Mutex {
  private last: Promise<unknown> = Promise.resolve();

  run<Result>(work: () => Result | Promise<Result>): Promise<Result> {
    const result = this.last.then(work);
    this.last = result.catch(() => undefined);
    return result;
  }
}

/** Runs one piece of work over and over, never two at a time. Each caller gets a run that starts after its call. */
export class Coalescer<Result> {
  private readonly mutex = new Mutex();
  private waiting: Promise<Result> | undefined;

  constructor(private readonly work: () => Promise<Result>) {}

  run(): Promise<Result> {
    this.waiting ??= this.mutex.run(() => {
      this.waiting = undefined;
      return this.work();
    });
    return this.waiting;
  }
}
