import { lineageOf } from '../domain.js';
import { normaliseAddresses, spelledHost } from '../normalise.js';
import { THREAT_TYPES } from '../threat.js';
import { frontPageOf, URL_START } from '../url.js';
import type { Kind, Ruling, ValuePattern } from './kind.js';
import { PASSES } from './kind.js';

/** Matches a URL at least two folders deep, which suggests a hacked site more than one that was made for the attack. */
const DEEP_URL = /^(?:[a-z]+:\/\/)?[^/?#]+(?:\/[^/?#]+){2,}\//i;

/** The front pages of a name and its parents. Listing one of those as a URL would block the name too. */
export function frontPagesAbove(domain: string): ValuePattern[] {
  return lineageOf(domain).map((name) => [frontPageOf(name)]);
}

export const domainKind: Kind = {
  name: 'domain',
  parse: (_text, host) => (host.kind === 'domain' ? host.subject : undefined),

  adapt(claim, text): void {
    if (claim.confidence === undefined && text.includes('/') && DEEP_URL.test(text)) claim.deep = true;
    if (claim.addresses) claim.addresses = normaliseAddresses(claim.addresses);
    // Only links to addresses use `lastSeen`. Keeping it otherwise would rewrite a feed's entry whenever the date
    // moves.
    if (claim.lastSeen && !claim.addresses?.length) claim.lastSeen = undefined;
  },

  nameOf: (domain) => domain,
  addressOf: () => undefined,
  covering: lineageOf,
  isListedBy: () => true,
  reachOfAllow: (domain) => [['', `.${domain}`], [URL_START, `${domain}/`, ''], ...frontPagesAbove(domain)],

  rule(domain, { names }): Ruling {
    const hold = names.holdOn(domain);
    return hold ? { hold, proviso: '' } : PASSES;
  },

  // A pasted URL or a Unicode name is searched for as it would be stored.
  searchText: (typed) => (/^[\w.-]*$/.test(typed) ? undefined : spelledHost(typed)) ?? typed.trim().toLowerCase(),

  isInZones: true,
  blocksAnswersAs: THREAT_TYPES,
  hasIndexedEvidence: false,
  sharing: {
    number: 0,
    collection: { id: 'a3c1f6e0-52d4-4b7a-8e19-7f0b2c9d4e65', alias: 'threats', title: 'Threats' },
    nouns: 'domains',
    mispFolder: '',
    mispType: () => 'domain',
    // A name has no character that a pattern would need escaped.
    stixPattern: (domain) => `[domain-name:value = '${domain}']`,
  },
};
