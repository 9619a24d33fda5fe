import { hash } from 'node:crypto';
import type { ThreatType } from '../threat.js';
import { type NamePattern, parsePattern } from './pattern.js';
import { PatternIndex } from './pattern-index.js';

/** A campaign, which is a pattern shared by many listed names. It is sent between threads, so it is plain data. */
export interface Campaign {
  id: string;
  pattern: string;
  type: ThreatType;
  size: number;
}

/** The id is a hash of the pattern, so it stays the same each time that the pattern is learned again. */
export function campaignIdOf(pattern: string): string {
  return `cmp_${hash('sha1', pattern).slice(0, 12)}`;
}

/** One audience's campaigns, the largest first. A name that fits several belongs to the largest. */
export class Campaigns {
  static readonly NONE: Campaigns = new Campaigns([]);
  /** A digest of the patterns, so that a sensor fetches the patterns only after a change. The digest is empty when there are no patterns. */
  readonly version: string;
  private readonly index: PatternIndex<{ pattern: NamePattern; campaign: Campaign }>;

  constructor(readonly all: readonly Campaign[]) {
    this.version =
      all.length > 0
        ? hash(
            'sha1',
            all
              .map(({ id, type }) => id + type)
              .sort()
              .join(),
          ).slice(0, 16)
        : '';
    this.index = new PatternIndex(
      all.flatMap((campaign) => {
        const pattern = parsePattern(campaign.pattern);
        return pattern ? { pattern, campaign } : [];
      }),
    );
  }

  /** The caller must still ask the guard, because a pattern never applies to a protected or allowed name. */
  find(name: string): Campaign | undefined {
    return this.index.find(name)?.campaign;
  }

  findAll(name: string): Campaign[] {
    return this.index.findAll(name).map(({ campaign }) => campaign);
  }

  /** Returns a set that has only the campaign with this id or pattern. */
  only(given: string): Campaigns {
    return new Campaigns(this.all.filter(({ id, pattern }) => id === given || pattern === given));
  }

  /** A text that every name of the first campaign contains, which a search can use to find them. */
  get commonText(): string {
    const pieces = this.index.items[0]?.pattern.fixed.split('#') ?? [];
    return pieces.reduce((longest, piece) => (piece.length > longest.length ? piece : longest), '');
  }
}
