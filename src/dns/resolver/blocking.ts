import type { Audience } from '../../core/audience.js';
import { perAudience } from '../../core/audience.js';
import type { BlockCause } from '../../core/block-link.js';
import { blockLinkToken } from '../../core/block-link.js';
import { Campaigns } from '../../core/campaigns/campaigns.js';
import { remember } from '../../core/collections.js';
import { decide, passesFilter } from '../../core/decide.js';
import { Exemptions } from '../../core/exemptions.js';
import { MirroredListings } from '../../core/listings.js';
import { Overlay } from '../../core/overlay.js';
import { endingForBlock } from './lookup-lines.js';
import { LastLookup } from './lookup-recorder.js';
import type { ServedNetwork } from './networks.js';
import { ERROR_CODE, errorOption } from './replies.js';
import type { UpstreamAnswer } from './upstream-answer.js';

/** Matches a name that can go into a URL without escaping. */
const PLAIN_NAME = /^[\w.-]+$/;

/** An infected device asks for the same few names again and again, so this many prepared blocks are cached. */
const BLOCKS_KEPT = 10_000;

/** All that is needed to answer and to record a blocked lookup. */
export interface PreparedBlock {
  network: ServedNetwork;
  version: number;
  /** The Extended DNS Error, as an EDNS option. */
  explanation: string;
  /** The end of this lookup's line for the history. See lookup-lines.ts. */
  ending: string;
  last: LastLookup;
}

/** Decides which lookups are blocked. */
export class Blocking {
  readonly listings: MirroredListings = new MirroredListings(0);
  readonly exemptions: Exemptions = new Exemptions();
  readonly campaigns: Record<Audience, Campaigns> = perAudience(() => Campaigns.NONE);
  /** Rises whenever any decision may have changed. */
  version: number = 1;
  /**
   * Whether the names that the operator protects from blocking have been loaded. Until then, the resolver can't tell
   * whether to block a name that resolves to a listed address.
   */
  hasProtections: boolean = false;
  private readonly recent = new Map<string, PreparedBlock>();

  constructor() {
    // The built-in names take some milliseconds to load, which no query should have to wait for.
    this.exemptions.isProtected('example.com');
  }

  /** Decides by the queried name alone, before anything is sent upstream. */
  ofName(network: ServedNetwork, name: string): PreparedBlock | undefined {
    const fitsCampaign = network.campaignTypes.length > 0 && this.fitsCampaign(network, name);
    if (!fitsCampaign && !this.listings.current?.mayCover(name) && !network.overlay.entryFor(name)) return undefined;
    const known = this.recent.get(name);
    if (known?.network === network && known.version === this.version) return known;
    const block = this.prepare(
      network,
      name,
      this.causeInName(network, name) ?? (fitsCampaign ? this.causeInShape(network, name) : undefined),
    );
    if (block) remember(this.recent, name, block, BLOCKS_KEPT);
    return block;
  }

  ofAnswer(network: ServedNetwork, name: string, answer: UpstreamAnswer): PreparedBlock | 'unknown' | undefined {
    const cause = this.causeInAnswer(network, name, answer);
    return cause?.reason === 'address' && !this.hasProtections ? 'unknown' : this.prepare(network, name, cause);
  }

  private prepare(network: ServedNetwork, name: string, cause: BlockCause | undefined): PreparedBlock | undefined {
    if (!cause) return undefined;
    const explanation = errorOption([ERROR_CODE.blocked, explanationOf(network, name, cause)]);
    return { network, version: this.version, explanation, ending: endingForBlock(cause), last: new LastLookup() };
  }

  private causeInName(network: ServedNetwork, name: string): BlockCause | undefined {
    const listings = this.listings.current;
    const decision = decide(network, name, (own) => listings?.rated(own, network.audience));
    if (decision.outcome !== 'blocked') return undefined;
    // If the profile blocks a name that is listed too, the listing is the reason that matters: it raises an alert.
    const listed =
      decision.reason === 'own block' && decision.listing
        ? this.causeInName({ ...network, overlay: Overlay.NONE }, name)
        : undefined;
    return listed ?? { reason: decision.reason, via: decision.name, type: decision.listing?.type };
  }

  private fitsCampaign({ audience, campaignTypes }: ServedNetwork, name: string): boolean {
    const type = this.campaigns[audience].find(name)?.type;
    return type !== undefined && campaignTypes.includes(type);
  }

  /**
   * Decides whether to block a name that fits a campaign's pattern. A pattern is weak evidence, so the name isn't
   * blocked if any allow, filter or protection applies to it.
   */
  private causeInShape(network: ServedNetwork, name: string): BlockCause | undefined {
    const { exemptions, listings } = this;
    const isUndecided =
      decide(network, name, (own) => listings.current?.rated(own, network.audience)).reason === 'not listed';
    const isExempt = !this.hasProtections || exemptions.isAllowed(name) || exemptions.isProtected(name);
    return isUndecided && !isExempt && PLAIN_NAME.test(name)
      ? { reason: 'campaign', via: name, type: undefined }
      : undefined;
  }

  /** Decides by the answer's CNAME targets and addresses. If the queried name is allowed, neither can block it. */
  private causeInAnswer(
    network: ServedNetwork,
    name: string,
    { aliases, addresses }: UpstreamAnswer,
  ): BlockCause | undefined {
    const isAllowed = (own: string): boolean =>
      network.overlay.entryFor(own)?.kind === 'allow' || this.exemptions.isAllowed(own);
    for (const alias of aliases) {
      const cause = this.causeInName(network, alias);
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
function explanationOf({ serviceUrl, signing }: ServedNetwork, name: string, cause: BlockCause): string {
  const verdict = cause.type ? `Listed as ${cause.type}` : 'Blocked by this network';
  if (!signing) return `${verdict}: ${serviceUrl}/check?name=${cause.via}`;
  const domain = PLAIN_NAME.test(name) ? name : cause.via;
  const { reason, via, type } = cause;
  const token = blockLinkToken(signing.key, { profileId: signing.profileId, domain, reason, via, type });
  return `${verdict}: ${serviceUrl}/blocked?block=${token}`;
}
