import { remember } from '../../core/collections.js';
import { HINT, type Lookup } from '../../formats/logs/events.js';
import { BrandMatcher } from './brand-matcher.js';
import { type Dependencies, type Detector, isLive } from './detector.js';

const NAMES_KEPT = 30_000;
const LONGEST_NAME = 253;

/** Finds names that imitate a brand. A name that is known not to exist is only someone's typo, and stays on the site. */
export class Lookalikes implements Detector {
  private matcher = new BrandMatcher([]);
  private watched: string = '';
  private readonly innocent = new Map<string, true>();

  constructor(private readonly dependencies: Dependencies) {}

  watch(domains: readonly string[]): void {
    if (domains.join() === this.watched) return;
    this.watched = domains.join();
    this.matcher = new BrandMatcher(domains);
    this.innocent.clear();
  }

  see(lookup: Lookup): void {
    const { outcome, name, addresses = [], time, client } = lookup;
    if ((outcome !== 'resolved' && outcome !== 'asked') || name.length > LONGEST_NAME || this.innocent.has(name))
      return;
    const { guard, report, isListed } = this.dependencies;
    const found = this.matcher.match(name);
    if (!found || guard.check(name) || guard.check(found.host)) {
      remember(this.innocent, name, true, NAMES_KEPT);
      return;
    }
    // Lookups of a listed name must not keep it listed.
    if (isListed(name) || (outcome === 'asked' ? found.mustResolve : !isLive(lookup, this.dependencies))) return;
    const { host, reason, certain } = found;
    report({ host, addresses, type: 'phishing', confidence: certain ? 0.8 : HINT, reason, time, client });
  }
}
