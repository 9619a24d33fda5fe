import type { Protection } from '../core/guard.js';
import type { ThreatType } from '../core/threat.js';
import { DAY, HOUR, MINUTE } from '../core/time.js';

export interface CatalogueFeed {
  name: string;
  title: string;
  url: string;
  homepage: string;
  interval: number;
  /** `recommended` and `optional` feeds may be republished. `restricted` ones are for the operator's own network. */
  use: 'recommended' | 'optional' | 'restricted';
  terms: string;
  credit: string;
  /** For entries that state none. Without it, those are skipped. */
  type?: ThreatType;
  /** A list of innocent names or shared addresses, for the guard. */
  protects?: Protection;
  /** It shows only what is new, so an entry that leaves it has not been cleared. */
  recentOnly?: true;
  /** Anyone can post to it, so it is trusted like a member's sensor and needs another source to agree. */
  open?: true;
  /** For a feed that is never pruned. */
  oldestEntry?: number;
  advice?: string;
}

const GITHUB = 'https://github.com';
const RAW = 'https://raw.githubusercontent.com';
const CC_BY = 'CC BY 4.0 (https://creativecommons.org/licenses/by/4.0/)';
const ABUSE_CH = 'Not for profit, and not to be republished. Read https://abuse.ch/terms-of-use/';
const AUTH_KEY = 'Its API wants --header "Auth-Key: ..."';

function warningList(
  name: string,
  title: string,
  protects: Protection,
  more: Partial<CatalogueFeed> = {},
): CatalogueFeed {
  return {
    name: name.replace('_', '-'),
    title,
    url: `${RAW}/MISP/misp-warninglists/main/lists/${name}/list.json`,
    homepage: `${GITHUB}/MISP/misp-warninglists`,
    interval: DAY,
    use: 'recommended',
    terms: 'CC0',
    credit: 'The MISP project',
    protects,
    ...more,
  };
}

/** Terms as they were read in December 2026. A new feed is one entry here. */
export const CATALOGUE: readonly CatalogueFeed[] = [
  warningList('majestic_million', 'The top 10,000 sites', 'site', {
    terms: 'CC BY 3.0 (https://creativecommons.org/licenses/by/3.0/)',
    credit: 'Majestic, through the MISP project',
  }),
  warningList('url-shortener', 'Link shorteners', 'site'),
  warningList('dynamic-dns', 'Dynamic DNS platforms', 'platform'),
  warningList('cloudflare', "Cloudflare's addresses", 'address'),
  warningList('fastly', "Fastly's addresses", 'address'),
  warningList('akamai', "Akamai's addresses", 'address'),
  warningList('sinkholes', "Sinkholes' addresses", 'address'),
  warningList('parking-domain', "Parking services' addresses", 'address'),
  {
    name: 'cert-polska',
    title: "CERT Polska's warning list",
    url: 'https://hole.cert.pl/domains/v2/domains.txt',
    homepage: 'https://cert.pl',
    interval: 30 * MINUTE,
    use: 'recommended',
    terms: 'Reported to be free for any purpose, commercial too, with no explicit word on republishing',
    credit: 'CERT Polska',
    type: 'phishing',
  },
  {
    name: 'shadowwhisperer',
    title: "ShadowWhisperer's malware list",
    url: `${RAW}/ShadowWhisperer/BlockLists/master/Lists/Malware`,
    homepage: `${GITHUB}/ShadowWhisperer/BlockLists`,
    interval: 6 * HOUR,
    use: 'recommended',
    terms: 'Unlicense',
    credit: 'ShadowWhisperer',
    type: 'malware',
    advice: 'Includes unwanted software',
  },
  {
    name: 'infoblox',
    title: 'Infoblox threat intelligence',
    url: `${RAW}/infobloxopen/threat-intelligence/main/indicators/combined.csv`,
    homepage: `${GITHUB}/infobloxopen/threat-intelligence`,
    interval: 12 * HOUR,
    use: 'recommended',
    terms: CC_BY,
    credit: 'Infoblox',
    type: 'malware',
    oldestEntry: 365 * DAY,
  },
  {
    name: 'echap-stalkerware',
    title: 'Stalkerware indicators',
    url: `${RAW}/AssoEchap/stalkerware-indicators/master/generated/hosts`,
    homepage: `${GITHUB}/AssoEchap/stalkerware-indicators`,
    interval: DAY,
    use: 'recommended',
    terms: CC_BY,
    credit: 'Echap',
    type: 'botnet',
  },
  {
    name: 'matomo-referrer-spam',
    title: 'Referrer spammers',
    url: `${RAW}/matomo-org/referrer-spam-list/master/spammers.txt`,
    homepage: `${GITHUB}/matomo-org/referrer-spam-list`,
    interval: DAY,
    use: 'recommended',
    terms: 'Public domain',
    credit: 'Matomo and its community',
    type: 'crawler',
  },
  {
    name: 'tweetfeed',
    title: 'TweetFeed',
    url: `${RAW}/0xDanielLopez/TweetFeed/master/week.csv`,
    homepage: `${GITHUB}/0xDanielLopez/TweetFeed`,
    interval: 15 * MINUTE,
    use: 'recommended',
    terms: 'CC0',
    credit: 'TweetFeed',
    recentOnly: true,
    open: true,
    advice: "Anyone's posts, so it lists nothing alone",
  },
  {
    name: 'phishing-database',
    title: 'Phishing.Database',
    url: 'https://phish.co.za/latest/phishing-domains-ACTIVE.txt',
    homepage: `${GITHUB}/Phishing-Database/Phishing.Database`,
    interval: 6 * HOUR,
    use: 'optional',
    terms: 'MIT',
    credit: 'The Phishing.Database authors',
    type: 'phishing',
    advice: 'It has listed google.com',
  },
  {
    name: 'polkadot-phishing',
    title: 'Polkadot phishing sites',
    url: 'https://polkadot.js.org/phishing/all.json',
    homepage: `${GITHUB}/polkadot-js/phishing`,
    interval: 6 * HOUR,
    use: 'optional',
    terms: 'Apache-2.0',
    credit: 'The polkadot-js authors',
    type: 'phishing',
  },
  {
    name: 'urlhaus',
    title: 'URLhaus',
    url: 'https://urlhaus.abuse.ch/downloads/csv_recent/',
    homepage: 'https://urlhaus.abuse.ch',
    interval: 30 * MINUTE,
    use: 'restricted',
    terms: ABUSE_CH,
    credit: 'abuse.ch',
    type: 'malware',
    recentOnly: true,
    advice: AUTH_KEY,
  },
  {
    name: 'threatfox',
    title: 'ThreatFox',
    url: 'https://threatfox.abuse.ch/export/json/recent/',
    homepage: 'https://threatfox.abuse.ch',
    interval: 30 * MINUTE,
    use: 'restricted',
    terms: ABUSE_CH,
    credit: 'abuse.ch',
    type: 'malware',
    recentOnly: true,
    advice: AUTH_KEY,
  },
  {
    name: 'openphish',
    title: "OpenPhish's community feed",
    url: `${RAW}/openphish/public_feed/main/feed.txt`,
    homepage: 'https://openphish.com',
    interval: 6 * HOUR,
    use: 'restricted',
    terms: 'Personal use, and not to be republished. Read https://openphish.com/terms.html',
    credit: 'OpenPhish',
    type: 'phishing',
    recentOnly: true,
  },
];

/** Publishers whose lists need a key or have non-commercial terms, whichever of their addresses is used. */
const RESTRICTED_PUBLISHERS =
  /^https?:\/\/(?:[^/]*[.@])?(?:(?:abuse\.ch|phishtank\.(?:com|org)|openphish\.com|bambenekconsulting\.com|phishing\.army)[:/]|raw\.githubusercontent\.com\/(?:openphish|stamparm\/(?:maltrail|trails))\/)/i;

export function catalogueFeed(name: string): CatalogueFeed | undefined {
  return CATALOGUE.find((feed) => feed.name === name);
}

export function isRestrictedUrl(url: string): boolean {
  return RESTRICTED_PUBLISHERS.test(url);
}
