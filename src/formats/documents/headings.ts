import { words } from '../../core/text.js';
import { BY_WORDS, NAMES, type Role } from './roles.js';
import { readPhrase, wordsOf } from './vocabulary.js';

/** Where each role's values are, in order of preference: a table's column numbers or a JSON object's keys. */
export type Layout<Place> = Record<Role, Place[]>;

const BAD =
  'bad|evil|malicious|malware|phish(?:ing)?|threat|blocked|suspicious|c2|ioc|fake|scam|fraud[a-z]{0,6}|malicios[oa]|malveillant';
const IMITATION = 'typosquat(?:ted|ting)?|typo|lookalike|permutation';
const HOST = '(?:domaine?|dominio|host|hostname|url|link|site)s?';
/** A heading such as `bad_domain` or `Phishing Link` outranks a plain `url`, which is then a reference. */
const MARKED = new RegExp(
  `^(?:(?:${BAD}|${IMITATION})${HOST}|${HOST}(?:fraud[a-z]{0,6}|malicios[oa]|malveillant)|${IMITATION})$`,
);

const MARKING =
  /^(?:tlp(?:level|marking|label|colou?r|rating|classification|value|v?[12]0?)?|(?:data|object|tlp)?markings?(?:refs)?|trafficlight(?:protocol)?(?:tlp)?)$/;
/** Matches headings such as `source_tlp`, `maxTLP` and `threat.indicator.marking.tlp`. */
const ENDS_IN_TLP = /[\s._(-](?:tlp|TLP)\)?$|[a-z]T(?:lp|LP)$/;
const KNOWN_NAMES = new Set<string>(Object.values(NAMES).flat());
const ABOUT_VICTIMS = /^(?:infection|infected)$|^(?:victim|infected) (?:ip|host|machine|device|address|id)/;
const OWN_EXPORT = words('blockedby families tags references');
const REGISTRATION = /regist|whois|nameserver|issuer|^cert(?:ificate|serial)|notbefore|^updateddate$/;
/** Roles that only give context. Their headings are everyday words, so they don't show that a line is a header. */
const SIDE_ROLES: readonly string[] = [
  'family',
  'tags',
  'ownTags',
  'reference',
  'distribution',
  'remark',
  'lastSeen',
] satisfies Role[];

/** Headings of columns that hold names and links, but not threats. */
export const NOT_SUBJECT: RegExp =
  /link|detail|refer|source|report|author|comment|note|descr|target|brand|regist|nameserver|mail|file|malware|feed|origin|legit|offici|genuine|victim|imperson|spoofed|reverse|rdns|^ptr|^isp|^asn|provider|hoster|package|process|quelle|fuente/;

/** Reduces a heading to lower-case letters and digits without accents, so `First Seen` becomes `firstseen`. */
export function fieldName(heading: string): string {
  return (
    heading
      // In IntelMQ's `source.url`, the source is the threat. With an underscore, `source_url` is a reference.
      .replace(/^source\.(?=(?:fqdn|url|ip)$)/, '')
      .normalize('NFKD')
      .replace(/[\u0300-\u036f]/g, '')
      .normalize('NFC')
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]/gu, '')
  );
}

export function isMarkingHeading(heading: string): boolean {
  return MARKING.test(fieldName(heading)) || ENDS_IN_TLP.test(heading);
}

/** The columns or keys that may hold a name, an address or a range. */
export function hostPlaces<Place>({ subject, address, range, rangeStart, mentions }: Layout<Place>): Place[] {
  return [...subject, ...address, ...range, ...rangeStart, ...mentions];
}

/** Counts the columns or keys that have a role, apart from those that only give context. */
export function knownPlaces<Place>(layout: Layout<Place>): number {
  return new Set(Object.entries(layout).flatMap(([role, places]) => (SIDE_ROLES.includes(role) ? [] : places))).size;
}

/** The name under which `NAMES` knows a heading. */
function nameOf(heading: string): string {
  if (isMarkingHeading(heading)) return 'tlp';
  const name = fieldName(heading).replace(MARKED, 'marked');
  const { thing, standing } = readPhrase(heading);
  if (!thing || standing === 'unknown' || KNOWN_NAMES.has(name)) return name;
  if (standing === 'cleared') return thing === 'address' ? name : 'mentionednames';
  if (standing === 'accused') return thing === 'address' ? 'markedip' : 'marked';
  return { name: 'domain', address: 'ip', indicator: 'ioc' }[thing];
}

export function layoutFrom<Place>(headings: readonly (readonly [Place, string])[]): Layout<Place> {
  const named = headings.map(([place, heading]) => ({
    place,
    name: nameOf(heading),
    text: wordsOf(heading).join(' '),
  }));
  const placesOf = (names: readonly string[]): Place[] =>
    names.flatMap((name) => named.filter((field) => field.name === name).map((field) => field.place));
  const layout = Object.fromEntries(
    Object.entries(NAMES).map(([role, names]) => [role, placesOf(names)]),
  ) as Layout<Place>;
  for (const { place, name, text } of named)
    for (const [role, pattern] of KNOWN_NAMES.has(name) ? [] : BY_WORDS)
      if (pattern.test(text)) layout[role].push(place);
  keepAccused(
    layout,
    placesOf(['markedip']),
    named.some(({ text }) => ABOUT_VICTIMS.test(text)),
  );
  if (layout.rangeStart.length === 0 || layout.rangeEnd.length === 0)
    Object.assign(layout, { rangeStart: [], rangeEnd: [] });
  if (layout.address.length === 0) layout.mask = layout.mask.filter((place) => place !== layout.range[0]);

  if (layout.subject.length + layout.address.length > 0) layout.range = [];
  if (layout.forDetection.length === 0) layout.distribution = [];
  if (OWN_EXPORT.every((name) => placesOf([name]).length > 0)) {
    layout.ownTags = placesOf(['tags']);
    layout.label = placesOf(['type']);
  }
  // In abuse.ch's tables of samples, `signature` is the malware family. Elsewhere it is a detection rule's name.
  if (named.some((field) => /^(?:md5|sha256)/.test(field.name))) layout.family.push(...placesOf(['signature']));
  // WHOIS data has both a creation and an expiration date. They describe the registration, not the threat.
  const created = placesOf(['creationdate']);
  const isWhois = created.length > 0 && placesOf(['expirationdate', 'expirydate']).length > 0;
  if (isWhois || named.some((field) => REGISTRATION.test(field.name)))
    layout.firstSeen = layout.firstSeen.filter((place) => !created.includes(place));
  else layout.validUntil.push(...layout.expiry.splice(0));
  const reverse = placesOf(reverseNamesAmong(named.map((field) => field.name)));
  if (layout.subject.every((place) => reverse.includes(place))) layout.reverseName = layout.subject.splice(0);
  return layout;
}

/**
 * Prefers the columns whose heading calls them threats, such as `cc_dns`. Beside such a column, a plain `hostname` or
 * `ip` may be the victim's, and a plain `url` may be a reference, so names in the plain columns go to review. In a
 * table of infected machines, the plain columns are left out.
 */
function keepAccused<Place>(layout: Layout<Place>, accusedAddresses: Place[], isAboutVictims: boolean): void {
  const isCalledThreat = (place: Place): boolean =>
    layout.accused.includes(place) || (layout.mixed.includes(place) && !layout.anyValue.includes(place));
  const threats = layout.subject.filter(isCalledThreat);
  const hasVictims = isAboutVictims || (accusedAddresses.length > 0 && layout.address.length > accusedAddresses.length);
  if (threats.length + accusedAddresses.length === 0 && !hasVictims) return;
  const isLeftOut = hasVictims && threats.length + accusedAddresses.length > 0;
  layout.mentions = isLeftOut ? [] : [...layout.mentions, ...layout.subject.filter((place) => !isCalledThreat(place))];
  layout.subject = threats;
  if (hasVictims || accusedAddresses.length > 0) layout.address = accusedAddresses;
}

/**
 * Finds the headings that probably hold reverse DNS names. In a record that starts with an address and describes its
 * network (ASN or ISP), a later `hostname` belongs to the provider, not to the attacker.
 */
function reverseNamesAmong(names: string[]): string[] {
  const address = names.findIndex((name) => NAMES.address.includes(name));
  if (address < 0 || !names.some((name) => /^(?:asn|asnumber|asname|isp)$/.test(name))) return [];
  const suspects = names.includes('isp') ? ['hostname', 'domain'] : ['hostname'];
  return suspects.filter((name) => names.indexOf(name) > address);
}
