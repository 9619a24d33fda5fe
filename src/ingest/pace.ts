/** How many milliseconds a batch should take. A sensor's report may have to wait behind one or two batches. */
const AIM = 70;
const [SMALLEST, LARGEST] = [250, 10_000];

/** Adjusts the size of batches so that each holds the write lock for about `AIM`, on any database and with any data. */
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
