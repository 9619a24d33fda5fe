import { Guard } from '../../core/guard.js';
import type { Finding, Lookup, Query, Sink } from '../../formats/logs/events.js';
import { CampaignNames } from './campaigns.js';
import type { Dependencies, Detector, DetectorName, WatchedDomains } from './detector.js';
import { GeneratedNames } from './generated.js';
import { Lookalikes } from './lookalikes.js';

/** Shows each lookup to the chosen detectors on its way to the next sink. */
export class Detectors implements Sink {
  private readonly lookalikes: Lookalikes | undefined;
  private readonly all: Detector[] = [];

  constructor(
    chosen: readonly DetectorName[],
    private readonly next: Sink,
    given: Pick<Dependencies, 'site' | 'isListed' | 'report' | 'campaigns'>,
  ) {
    if (chosen.length === 0) return;
    const dependencies: Dependencies = { ...given, guard: new Guard([]) };
    if (chosen.includes('generated')) this.all.push(new GeneratedNames(dependencies));
    if (chosen.includes('campaigns')) this.all.push(new CampaignNames(dependencies));
    if (chosen.includes('lookalikes')) {
      this.lookalikes = new Lookalikes(dependencies);
      this.all.push(this.lookalikes);
    }
  }

  watch(domains: WatchedDomains): void {
    this.lookalikes?.watch(domains);
  }

  settle(ended: boolean): void {
    for (const detector of this.all) detector.settle?.(ended);
  }

  query(query: Query): void {
    this.hear(query);
    this.next.query(query);
  }

  /** Shows a query to the detectors without passing it to the next sink. */
  hear(query: Query): void {
    for (const detector of this.all) detector.hear?.(query);
  }

  hostName(client: string, name: string): void {
    this.next.hostName(client, name);
  }

  lookup(lookup: Lookup): void {
    this.see(lookup);
    this.next.lookup(lookup);
  }

  /** Shows a lookup to the detectors without passing it to the next sink. */
  see(lookup: Lookup): void {
    for (const detector of this.all) detector.see?.(lookup);
  }

  finding(finding: Finding): void {
    this.next.finding(finding);
  }
}
