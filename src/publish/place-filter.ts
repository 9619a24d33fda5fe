import { AddressRanges } from '../core/address.js';
import { isVisibleTo } from '../core/audience.js';
import type { Kind } from '../core/kinds/kind.js';
import { isLive } from '../core/score.js';
import type { Indexed } from '../replica/index/threat-index.js';
import { linksOfDomains } from '../store/links.js';
import type { Scope } from './scope.js';

/**
 * Finds the threats in an address range or an autonomous system. A threat's address comes from its own value if that
 * has one, and otherwise from the addresses at which its domain was seen.
 */
export interface PlaceFilter {
  /** A quick first test. It accepts every value that fits, and also some that don't. */
  mayFit(value: string): boolean;
  among(threats: readonly Indexed[]): Promise<Indexed[]>;
}

/** Returns undefined if the search has neither a range nor an AS number. */
export function placeFilter(
  { session, replica, audience }: Scope,
  kind: Kind,
  { range, asn, now }: { range?: string; asn?: number; now: number },
): PlaceFilter | undefined {
  if (range === undefined && asn === undefined) return undefined;
  const wanted = range ? new AddressRanges([range]) : undefined;
  const isThere = (address: string): boolean =>
    (wanted?.overlaps(address) ?? true) && (asn === undefined || replica.networks.current.asnOf(address) === asn);
  const { index, known } = replica;
  return {
    mayFit(value): boolean {
      const address = kind.addressOf(value);
      return address ? isThere(address) : index.withLinks.mayHave(value);
    },
    async among(threats): Promise<Indexed[]> {
      const links = await linksOfDomains(
        session,
        threats.flatMap(({ value }) => (kind.addressOf(value) ? [] : value)),
      );
      const linked = new Set(
        links
          .filter((link) => isVisibleTo(link, audience) && isLive(link, now, known.policy) && isThere(link.address))
          .map(({ domain }) => domain),
      );
      return threats.filter(({ value }) => kind.addressOf(value) || linked.has(value));
    },
  };
}
