import { words } from '../../core/text.js';

/** What each role's column or key is called, best first, as `fieldName` spells it. */
const NAMES = {
  subject: words(`iocvalue ioc iocs indicatorvalue indicator indicators observablevalue observable marked domain
    domainname domains domainaddress fqdn hostname host hosts url urls uri value entry site website
    adresdomeny domena domane domaine nomdedomaine dominio domein домен 域名 ドメイン 도메인`),
  address: words(`ip ips ipaddress ipaddresses ipaddr ipv4 ipv6 dstip destinationip resolvedip resolvedips serverip
    address ipadresse adresseip`),
  /** Counts only in a table that names no single host. */
  range: words('cidr netblock'),
  /** The provider's name for a listed address, which is no threat. */
  reverseName: [],
  /** What sort of value the subject is. */
  kind: words('ioctype indicatortype entitytype observabletype attributetype datatype type kind'),
  label: words(`threattype threat type category classification classificationtype label labels tags tag
    kategorie kategoria categorie categoria`),
  verdict: words('verdict class status result disposition action actiontype fuzzer'),
  /** Where data sets for machine learning put a 0 or a 1. */
  answer: words('label class'),
  isThreat: words('ismalicious malicious isphishing isphish isthreat'),
  isInnocent: words('isbenign benign islegitimate legitimate falsepositive isfalsepositive whitelisted allowlisted'),
  isCurrent: words('isactive'),
  forDetection: words('toids'),
  confidence: words('confidence confidencescore'),
  percent: words('confidencelevel abuseconfidencescore'),
  firstSeen: words(`firstseen firstseenutc firstseenat dateadded dateaddedutc submissiontime detecteddate detected
    discovered insertdate datawpisu created createdat added addedat reported reportedat date datetime timestamp time
    timesource seen seenat datum fecha дата`),
  /** Not `expires` or `expiration_date`, which are about a domain's registration. */
  validUntil: words('validuntil expiration expirationtime'),
  compromised: words('iscompromised compromised'),
  withdrawn: words('deletedate datawykreslenia deletedat removedat deleted revoked'),
  /** PhishTank's columns say the type by being there. */
  phishTank: words('phishid phishdetailurl'),
} as const;

export type Role = keyof typeof NAMES;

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

/** Headings of columns that hold names and links, but not threats. */
export const NOT_SUBJECT: RegExp =
  /link|detail|refer|source|report|author|comment|note|descr|target|brand|regist|nameserver|mail|file|malware|feed|origin|legit|offici|genuine|victim|imperson|spoofed|reverse|rdns|^ptr|^isp|^asn|provider|hoster|package|process|quelle|fuente/;

/** Lower case, with letters and digits alone and no accents. */
export function fieldName(heading: string): string {
  return (
    heading
      // With a dot, as IntelMQ writes it, the source is the threat. A `source_url` is a reference.
      .replace(/^source\.(?=(?:fqdn|url|ip)$)/, '')
      .normalize('NFKD')
      .replace(/[\u0300-\u036f]/g, '')
      .normalize('NFC')
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]/gu, '')
  );
}

export function layoutFrom<Place>(headings: readonly (readonly [Place, string])[]): Layout<Place> {
  const named = headings.map(([place, heading]) => ({ place, name: fieldName(heading).replace(MARKED, 'marked') }));
  const placesOf = (names: readonly string[]): Place[] =>
    names.flatMap((name) => named.filter((field) => field.name === name).map((field) => field.place));
  const layout = Object.fromEntries(
    Object.entries(NAMES).map(([role, names]) => [role, placesOf(names)]),
  ) as Layout<Place>;

  if (layout.subject.length + layout.address.length > 0) layout.range = [];
  const reverse = placesOf(reverseNamesAmong(named.map((field) => field.name)));
  if (layout.subject.every((place) => reverse.includes(place))) layout.reverseName = layout.subject.splice(0);
  return layout;
}

/** A record that starts from an address and describes its network gives the provider's name, not the attacker's. */
function reverseNamesAmong(names: string[]): string[] {
  const address = names.findIndex((name) => NAMES.address.includes(name));
  if (address < 0 || !names.some((name) => /^(?:asn|asnumber|asname|isp)$/.test(name))) return [];
  const suspects = names.includes('isp') ? ['hostname', 'domain'] : ['hostname'];
  return suspects.filter((name) => names.indexOf(name) > address);
}
