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
    timesource seen seenat datum fecha дата validfrom creationdate`),
  validUntil: words(`validuntil validuntilutc validtill validthrough validthru endofvalidity validityend validityenddate
    expiration expirationtime iocexpiration iocexpiry indicatorexpiration indicatorexpiry expirationdatetime enddate
    endtime endsat activeuntil blockuntil blockeduntil until gultigbis validohasta findevalidite`),
  /** An end date, unless the table is about registrations or certificates. Then it stays here, unread. */
  expiry: words(`expires expiresat expireson expiresutc expireat expiredate expiredat expiry expirydate expirytime
    expirationdate validto`),
  compromised: words('iscompromised compromised'),
  withdrawn: words(
    'deletedate datawykreslenia deletedat removedat deleted revoked isdeleted isrevoked revokedat withdrawn withdrawnat',
  ),
  tlp: words('tlp'),
  /** MISP's, which counts only beside `to_ids`. */
  distribution: words('distribution'),
  family: words(`malwareprintable malwarefamily malwarefamilies family families familyname malwarename threatfamily
    malware fkmalware`),
  tags: words('tags tag labels hashtags attributetag eventtag'),
  /** A tag, where it says more than the type does. */
  classification: words('classification'),
  /** Not `url` or `link`, which may be the threat's own. */
  reference: words(`reference references referenceurl referencelink ref refs urlhauslink urlhausreference threatfoxlink
    phishdetailurl reporturl reportlink report sourceurl sourcelink source permalink tweet tweeturl`),
  /** PhishTank's columns say the type by being there. */
  phishTank: words('phishid phishdetailurl'),
  /** Where Reefbell's own export has its tags, which are then only tags. */
  ownTags: [],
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

const MARKING =
  /^(?:tlp(?:level|marking|label|colou?r|rating|classification|value|v?[12]0?)?|(?:data|object|tlp)?markings?(?:refs)?|trafficlight(?:protocol)?(?:tlp)?)$/;
/** As in `source_tlp`, `maxTLP` and `threat.indicator.marking.tlp`. */
const ENDS_IN_TLP = /[\s._(-](?:tlp|TLP)\)?$|[a-z]T(?:lp|LP)$/;
const OWN_EXPORT = words('blockedby families tags references');
const REGISTRATION = /regist|whois|nameserver|issuer|^cert(?:ificate|serial)|notbefore|^updateddate$/;
/** Their headings are everyday words, which say little about whether a line is a header. */
const SIDE_ROLES: readonly string[] = ['family', 'tags', 'ownTags', 'reference', 'distribution'] satisfies Role[];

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

export function isMarkingHeading(heading: string): boolean {
  return MARKING.test(fieldName(heading)) || ENDS_IN_TLP.test(heading);
}

/** How many places have a role, not counting those that give only context. */
export function knownPlaces<Place>(layout: Layout<Place>): number {
  return new Set(Object.entries(layout).flatMap(([role, places]) => (SIDE_ROLES.includes(role) ? [] : places))).size;
}

export function layoutFrom<Place>(headings: readonly (readonly [Place, string])[]): Layout<Place> {
  const named = headings.map(([place, heading]) => ({
    place,
    name: isMarkingHeading(heading) ? 'tlp' : fieldName(heading).replace(MARKED, 'marked'),
  }));
  const placesOf = (names: readonly string[]): Place[] =>
    names.flatMap((name) => named.filter((field) => field.name === name).map((field) => field.place));
  const layout = Object.fromEntries(
    Object.entries(NAMES).map(([role, names]) => [role, placesOf(names)]),
  ) as Layout<Place>;

  if (layout.subject.length + layout.address.length > 0) layout.range = [];
  if (layout.forDetection.length === 0) layout.distribution = [];
  if (OWN_EXPORT.every((name) => placesOf([name]).length > 0)) {
    layout.ownTags = placesOf(['tags']);
    layout.label = placesOf(['type']);
  }
  // abuse.ch calls a sample's family its signature. Elsewhere that is a rule's name.
  if (named.some((field) => /^(?:md5|sha256)/.test(field.name))) layout.family.push(...placesOf(['signature']));
  // WHOIS has these two dates under just these names.
  const created = placesOf(['creationdate']);
  const isWhois = created.length > 0 && placesOf(['expirationdate', 'expirydate']).length > 0;
  if (isWhois || named.some((field) => REGISTRATION.test(field.name)))
    layout.firstSeen = layout.firstSeen.filter((place) => !created.includes(place));
  else layout.validUntil.push(...layout.expiry.splice(0));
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
