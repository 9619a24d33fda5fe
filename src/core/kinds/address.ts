import { DOUBTFUL } from '../claim.js';
import { refang } from '../defang.js';
import { spelledHost } from '../normalise.js';
import { normaliseRange } from '../range.js';
import { combine, isEnough } from '../score.js';
import type { ThreatType } from '../threat.js';
import { DAY } from '../time.js';
import { URL_START } from '../url.js';
import type { Kind, Ruling, ValuePattern } from './kind.js';
import { PASSES } from './kind.js';

/**
 * How long a sighting of an address stays strong evidence. Addresses change hands, and cloud addresses do so fastest.
 */
const FRESH_FOR: number = 45 * DAY;
const FRESH_IN_A_CLOUD: number = 7 * DAY;

/** The types of address that victims connect to. An `exploit` or `crawler` address connects to its victims instead. */
export const DESTINATION_TYPES: readonly ThreatType[] = ['phishing', 'malware', 'botnet'];
/** Types that are blocked in the same way, the most harmful first. */
const TYPE_GROUPS: readonly (readonly ThreatType[])[] = [DESTINATION_TYPES, ['exploit'], ['crawler']];

function groupOf(type: ThreatType): number {
  return TYPE_GROUPS.findIndex((group) => group.includes(type));
}

/** The text that every address in a range starts with. */
function commonStartOf(range: string): string {
  const [address = '', bits] = range.split('/');
  if (bits === undefined) return address;
  // Later groups of an IPv6 address may be left out as zeros, so only the first is certain.
  if (address.includes(':')) return `${address.split(':', 1)[0]}:`;
  return `${address.split('.', Number(bits) >> 3).join('.')}.`;
}

export const addressKind: Kind = {
  name: 'address',

  parse(text, host): string | undefined {
    if (host.kind !== 'rejected') return host.kind === 'address' ? host.subject : undefined;
    const range = host.reason === 'address range' ? normaliseRange(text) : undefined;
    return range?.kind === 'range' ? range.subject : undefined;
  },

  adapt(claim): void {
    if (claim.addresses) claim.addresses = [];
    // Another Reefbell ends its entries when their evidence ends, so they must not also age by their dates here.
    if (claim.origins) return;
    claim.lastSeen = Math.max(claim.lastSeen ?? claim.version?.modified ?? 0, claim.firstSeen ?? 0) || undefined;
    claim.firstSeen ??= claim.lastSeen;
  },

  nameOf: () => undefined,
  addressOf: (address) => address,
  covering: (address, prefixes) => prefixes.subjectsFor(address),
  // A listed range may have a shared address in it.
  isListedBy: (address, _listed, ranges) => !ranges.isShared(address),

  reachOfAllow(range): ValuePattern[] {
    const start = commonStartOf(range);
    return [
      [start, ''],
      [URL_START + (range.includes(':') ? `[${start}` : start), ''],
    ];
  },

  rule(address, { ranges }): Ruling {
    if (ranges.isShared(address)) return { hold: { reason: 'shared address', because: address }, proviso: '' };
    return ranges.hasLabel(address, 'scanner') ? { proviso: 'scanner' } : PASSES;
  },

  searchText: (typed) => spelledHost(typed) ?? refang(typed.trim()).toLowerCase(),

  /**
   * Picks the most harmful type that has enough evidence by itself, so a weak report can't change how an address is
   * blocked.
   */
  typeOf({ type, counted }, proviso, policy): ThreatType {
    if (proviso === 'scanner') return 'crawler';
    for (let group = 0; counted.length > 1 && group < groupOf(type); group++) {
      const worse = counted.filter((item) => groupOf(item.type) <= group);
      if (worse[0] && isEnough(combine(worse, policy), policy)) return worse[0].type;
    }
    return type;
  },

  needsRelisting: (listed, now) => groupOf(listed) !== groupOf(now),
  freshFor: (address, ranges) => (ranges.hasLabel(address, 'cloud') ? FRESH_IN_A_CLOUD : FRESH_FOR),
  // Feeds bring hundreds of thousands of weak addresses, which is too many to review. So an address waits for review
  // only if a document merely mentioned it, and its evidence gives a reason.
  waitsForReview: (evidence) => evidence.some(({ confidence, reason }) => confidence <= DOUBTFUL && reason),

  isInZones: false,
  blocksAnswersAs: ['malware', 'botnet'],
  hasIndexedEvidence: true,
  sharing: {
    number: 2,
    collection: { id: 'c58e2b17-9a3f-4d60-b7c4-1e6d0f8a5b92', alias: 'addresses', title: 'Addresses' },
    nouns: 'addresses',
    mispFolder: 'addresses/',
    mispType: (type) => (DESTINATION_TYPES.includes(type) ? 'ip-dst' : 'ip-src'),
    stixPattern: (address) => `[ipv${address.includes(':') ? 6 : 4}-addr:value = '${address}']`,
  },
};
