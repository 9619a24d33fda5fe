import { remember } from '../../core/collections.js';
import { lineageOf } from '../../core/domain.js';
import { HINT, type Lookup } from '../../formats/logs/events.js';
import { BrandMatcher } from './brand-matcher.js';
import type { WatchedDomains } from './detector.js';
import { type Dependencies, type Detector, isLive } from './detector.js';

const NAMES_KEPT = 30_000;
const LONGEST_NAME = 253;

/** Finds names that imitate a brand. A name that is known not to exist is only someone's typo, and stays on the site. */
export class Lookalikes implements Detector {
  private readonly builtIn = new BrandMatcher([]);
  private matcher = this.builtIn;
  /** Matches imitations of the domains that the sensor's own account watches. */
  private ownMatcher: BrandMatcher | undefined;
  private ownNames = new Set<string>();
  private watched: string = '';
  private readonly innocent = new Map<string, true>();

  constructor(private readonly dependencies: Dependencies) {}

  watch({ watch, ownWatch, ownNames }: WatchedDomains): void {
    const watched = [watch, ownWatch, ownNames].join(';');
    if (watched === this.watched) return;
    this.watched = watched;
    this.matcher = new BrandMatcher(watch);
    this.ownMatcher = ownWatch.length > 0 ? new BrandMatcher(ownWatch) : undefined;
    this.ownNames = new Set(ownNames);
    this.innocent.clear();
  }

  see(lookup: Lookup): void {
    const { outcome, name, addresses = [], time, client } = lookup;
    if ((outcome !== 'resolved' && outcome !== 'asked') || name.length > LONGEST_NAME || this.innocent.has(name))
      return;
    const { guard, report, isListed } = this.dependencies;
    const reported = this.matcher.match(name);
    const found = reported ?? this.ownMatcher?.match(name);
    const isOrdered = found !== undefined && !this.builtIn.match(name);
    if (
      !found ||
      (isOrdered && lineageOf(name).some((own) => this.ownNames.has(own))) ||
      guard.check(name) ||
      guard.check(found.host)
    ) {
      remember(this.innocent, name, true, NAMES_KEPT);
      return;
    }
    // A listed name isn't reported again, because lookups of it would then keep it listed.
    if (isListed(name) || (outcome === 'asked' ? found.mustResolve : !isLive(lookup, this.dependencies))) return;
    const { host, reason, certain } = found;
    report({
      host,
      addresses,
      type: 'phishing',
      confidence: !reported ? 0 : certain ? 0.8 : HINT,
      reason,
      time,
      client,
      isOrdered,
    });
  }
}
