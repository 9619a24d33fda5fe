/** In milliseconds. A sensor's report may have to wait for a transaction or two. */
const AIM = 70;
const [SMALLEST, LARGEST] = [250, 10_000];

/** Sizes batches so that each holds the write lock about as long, whatever the database and whatever is in them. */
export class Pace {
  size: number = 1000;

  async time<Result>(count: number, work: () => Promise<Result>): Promise<Result> {
    const began = performance.now();
    const result = await work();
    const fitting = (count * AIM) / (performance.now() - began);
    this.size = Math.round(Math.min(Math.max((this.size + fitting) / 2, SMALLEST), LARGEST, 2 * this.size));
    return result;
  }
}
