import { canonicalRange, isAddress } from '../address.js';
import { refang } from '../defang.js';
import { suffixOf } from '../domain.js';
import type { Hold } from '../hold.js';
import { spelledHost } from '../normalise.js';
import { hasId, ownerOfPage } from '../page-owner.js';
import { blocksOfRange } from '../range-notation.js';
import { canonicalUrl, partsOfUrl, URL_START } from '../url.js';
import { addressKind, DESTINATION_TYPES } from './address.js';
import { domainKind, frontPagesAbove } from './domain.js';
import type { Kind, Protections, Ruling } from './kind.js';
import { PASSES } from './kind.js';

/** PostgreSQL can't index a much longer text. A longer URL is still evidence about its host. */
export const LONGEST_LISTED_URL: number = 2000;
/** Browsers try 4 folders from the root. The limit bounds the work of one lookup. */
const MOST_FOLDERS = 8;
/** Without a scheme, only a path or a query tells a URL from a bare host. */
const LOOKS_LIKE_URL = /^\s*[a-z*_]+:[/\\]|[/?][^/\s]/i;

/** Whether a text is meant as a URL, and not as a bare name, address or range. */
export function isWrittenAsUrl(text: string): boolean {
  if (!text.includes('/') && !text.includes('?')) return false;
  const plain = refang(text.trim());
  return LOOKS_LIKE_URL.test(plain) && !canonicalRange(plain) && !blocksOfRange(plain);
}

function hostKindOf(host: string): Kind {
  return isAddress(host) ? addressKind : domainKind;
}

/** Why the guard protects a host. A public suffix such as `s3.amazonaws.com` is shared by its very nature. */
function holdOnHost(host: string, protections: Protections): Hold | undefined {
  const { hold } = hostKindOf(host).rule(host, protections);
  return hold ?? (suffixOf(host) === host ? { reason: 'protected', because: host } : undefined);
}

export const urlKind: Kind = {
  name: 'url',

  parse(text, host): string | undefined {
    if ((host.kind === 'rejected' && host.reason !== 'public suffix') || !isWrittenAsUrl(text)) return undefined;
    const url = canonicalUrl(text);
    const isOnHost = url && partsOfUrl(url).host === (host.kind === 'rejected' ? spelledHost(text) : host.subject);
    return isOnHost && url.length <= LONGEST_LISTED_URL ? url : undefined;
  },

  // These three fields describe the host. A URL is no less harmful for being on a site that was broken into.
  adapt: (claim) => void Object.assign(claim, { addresses: undefined, lastSeen: undefined, compromised: undefined }),

  nameOf(url): string | undefined {
    const { host } = partsOfUrl(url);
    return hostKindOf(host).nameOf(host);
  },

  addressOf(url): string | undefined {
    const { host } = partsOfUrl(url);
    return hostKindOf(host).addressOf(host);
  },

  covering(url, prefixes): string[] {
    const { origin, host, path } = partsOfUrl(url);
    const folders: string[] = [];
    for (let slash = 0; slash >= 0 && folders.length < MOST_FOLDERS; slash = path.indexOf('/', slash + 1))
      if (slash < path.length - 1) folders.unshift(origin + path.slice(0, slash + 1));
    const pages = url.length > origin.length + path.length ? [url, origin + path] : [url];
    return [...pages, ...folders, ...hostKindOf(host).covering(host, prefixes)];
  },

  isListedBy(url, listed, ranges): boolean {
    if (listed.value.startsWith(URL_START)) return listed.proviso === '' || listed.value === url;
    const { host } = partsOfUrl(url);
    return !isAddress(host) || (DESTINATION_TYPES.includes(listed.type) && !ranges.isShared(host));
  },

  reachOfAllow: (url) => [[url, ''], ...frontPagesAbove(urlKind.nameOf(url) ?? '')],

  rule(url, protections): Ruling {
    const parts = partsOfUrl(url);
    const { host, path, query } = parts;
    const hostHold = holdOnHost(host, protections);
    if (!hostHold) {
      // Clients take a front page for the whole host with its subdomains, and one of those may be allowed.
      const allowed = path === '/' && !query ? protections.allowOver(host) : undefined;
      return allowed ? { hold: { reason: 'allowed', because: allowed }, proviso: '' } : PASSES;
    }
    const owner = ownerOfPage(parts, hostHold.reason === 'ranked site' || hostHold.reason === 'institution');
    if (owner !== 'a user')
      return {
        hold: { reason: owner === 'the host' ? 'own page' : 'doubtful page', because: host },
        proviso: 'literal',
      };
    const isFolder = path.endsWith('/') && !query;
    const couldBeTenants = protections.names.hasTenants(host) && !hasId(`${path}?${query}`);
    return { proviso: isFolder || couldBeTenants ? 'literal' : 'exact' };
  },

  searchText: (typed) =>
    (
      (isWrittenAsUrl(typed) && canonicalUrl(typed)?.slice(URL_START.length)) ||
      domainKind.searchText(typed)
    ).toLowerCase(),

  isInZones: false,
  blocksAnswersAs: [],
  hasIndexedEvidence: false,
  sharing: {
    number: 1,
    collection: { id: '7b04d9c3-e615-4f28-a0d7-93c2f5e81a46', alias: 'urls', title: 'URLs' },
    nouns: 'URLs',
    mispFolder: 'urls/',
    mispType: () => 'url',
    // Programs that read STIX compare whole URLs, so the pattern has both schemes.
    stixPattern(url): string {
      const rest = url.slice(URL_START.length).replace(/['\\]/g, '\\$&');
      return `[url:value = 'http://${rest}' OR url:value = 'https://${rest}']`;
    },
  },
};
