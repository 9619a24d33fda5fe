import type { BlockCause } from '../../core/block-link.js';
import { blockLinkToken } from '../../core/block-link.js';
import { decide, passesFilter } from '../../core/decide.js';
import { Exemptions } from '../../core/exemptions.js';
import { MirroredListings } from '../../core/listings.js';
import { Overlay } from '../../core/overlay.js';
import type { ServedNetwork } from './networks.js';
import type { UpstreamAnswer } from './upstream-answer.js';

/** A name that can stand in a link as it is. */
const PLAIN_NAME = /^[\w.-]+$/;

/** Decides which lookups are blocked. */
export class Blocking {
  readonly listings: MirroredListings = new MirroredListings(0);
  readonly exemptions: Exemptions = new Exemptions();
  /** Rises whenever any decision may have changed. */
  version: number = 1;

  constructor() {
    // The built-in names take some milliseconds to load, which no query should have to wait for.
    this.exemptions.isProtected('example.com');
  }

  /** By the name that was asked for, before anything is sent upstream. */
  ofName(network: ServedNetwork, name: string): BlockCause | undefined {
    const listings = this.listings.current;
    if (!listings?.mayCover(name) && !network.overlay.entryFor(name)) return undefined;
    const decision = decide(network, name, (own) => listings?.rated(own, network.audience));
    if (decision.outcome !== 'blocked') return undefined;
    // If the profile blocks a name that is listed too, the listing is the reason that matters: it raises an alert.
    const listed =
      decision.reason === 'own block' && decision.listing
        ? this.ofName({ ...network, overlay: Overlay.NONE }, name)
        : undefined;
    return listed ?? { reason: decision.reason, via: decision.name, type: decision.listing?.type };
  }

  /** By what the answer leads to. An allow of the name that was asked for wins over both rules. */
  ofAnswer(network: ServedNetwork, name: string, { aliases, addresses }: UpstreamAnswer): BlockCause | undefined {
    const isAllowed = (own: string): boolean =>
      network.overlay.entryFor(own)?.kind === 'allow' || this.exemptions.isAllowed(own);
    for (const alias of aliases) {
      const cause = this.ofName(network, alias);
      if (cause) return isAllowed(name) ? undefined : { ...cause, reason: 'alias' };
    }
    for (const address of addresses) {
      const listing = this.listings.current
        ?.ratedAround(address, network.audience)
        .find((own) => passesFilter(network, own));
      if (!listing || this.exemptions.isSpared(address)) continue;
      const isExempt = [name, ...aliases].some((own) => isAllowed(own) || this.exemptions.isProtected(own));
      return isExempt ? undefined : { reason: 'address', via: address, type: listing.type };
    }
    return undefined;
  }
}

/** The text of a blocked answer's Extended DNS Error. */
export function explanationOf({ serviceUrl, signing }: ServedNetwork, name: string, cause: BlockCause): string {
  const verdict = cause.type ? `Listed as ${cause.type}` : 'Blocked by this network';
  if (!signing) return `${verdict}: ${serviceUrl}/check?name=${cause.via}`;
  const domain = PLAIN_NAME.test(name) ? name : cause.via;
  const { reason, via, type } = cause;
  const token = blockLinkToken(signing.key, { profileId: signing.profileId, domain, reason, via, type });
  return `${verdict}: ${serviceUrl}/blocked?block=${token}`;
}
