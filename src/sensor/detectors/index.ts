import { Guard } from '../../core/guard.js';
import type { Finding, Lookup, Sink } from '../../formats/logs/events.js';
import type { Detector, DetectorName, Surroundings } from './detector.js';
import { GeneratedNames } from './generated.js';
import { Lookalikes } from './lookalikes.js';

/** Shows each lookup to the chosen detectors on its way to the next sink, which also gets what they find. */
export class Detectors implements Sink {
  private readonly lookalikes: Lookalikes | undefined;
  private readonly all: Detector[] = [];

  constructor(
    chosen: readonly DetectorName[],
    private readonly next: Sink,
    given: Pick<Surroundings, 'site' | 'isListed'>,
  ) {
    if (chosen.length === 0) return;
    const surroundings: Surroundings = { ...given, guard: new Guard([]), report: (finding) => next.finding(finding) };
    if (chosen.includes('generated')) this.all.push(new GeneratedNames(surroundings));
    if (chosen.includes('lookalikes')) {
      this.lookalikes = new Lookalikes(surroundings);
      this.all.push(this.lookalikes);
    }
  }

  watch(domains: readonly string[]): void {
    this.lookalikes?.watch(domains);
  }

  settle(ended: boolean): void {
    for (const detector of this.all) detector.settle?.(ended);
  }

  lookup(lookup: Lookup): void {
    for (const detector of this.all) detector.see(lookup);
    this.next.lookup(lookup);
  }

  finding(finding: Finding): void {
    this.next.finding(finding);
  }
}
