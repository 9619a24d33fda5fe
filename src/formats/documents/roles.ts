// The roles that a table's column or a record's key can have, and the headings that give each role.
import { words } from '../../core/text.js';

const INDICATOR = 'iocvalue ioc iocs indicatorvalue indicator indicators observablevalue observable';
const ANY_VALUE = 'value entry';
const STATED_KIND = 'ioctype indicatortype entitytype observabletype attributetype datatype valuetype artifacttype';

/** For each role, the headings or keys that give it, in order of preference and spelled as `fieldName` returns them. */
export const NAMES = {
  subject: words(`${INDICATOR} marked domain domainname domains domainaddress fqdn hostname host hosts url urls uri
    site website adresdomeny domena domane domaine nomdedomaine dominio domein домен 域名 ドメイン 도메인 ${ANY_VALUE}`),
  /** Subject columns whose heading calls them threats, such as `c2_domain`. All are read, and not only the first. */
  accused: ['marked'],
  /** Subject columns such as `ioc` or `value`, which may hold file names and app ids as well as hosts. */
  mixed: words(`${INDICATOR} ${ANY_VALUE}`),
  /** Subject columns such as `value`, whose heading doesn't even say that they hold indicators. */
  anyValue: words(ANY_VALUE),
  /** Names that the table doesn't call threats, which go to review. */
  mentions: ['mentionednames'],
  /** Free text about the row. This role, like most with an empty list here, is found through `BY_WORDS`. */
  remark: [],
  address:
    words(`markedip ip ips ipaddress ipaddresses ipaddr ipv4 ipv6 dstip destinationip resolvedip resolvedips serverip
    address ipadresse adresseip`),
  /** A range is used only if the table has no column of names or single addresses. */
  range: words('cidr netblock range iprange subnet prefix network ipprefix ipv4prefix ipv6prefix'),
  rangeStart: words(
    'startip ipstart firstip ipfrom fromip beginip ipbegin rangestart startaddress firstaddress start from first',
  ),
  rangeEnd: words('endip ipend lastip ipto toip rangeend endaddress lastaddress end to last'),
  mask: words('netmask mask subnetmask prefixlength prefixlen masklength bits cidr prefix subnet netblock'),
  /** The reverse DNS name of a listed address. It belongs to the provider and is not a threat. */
  reverseName: [],
  /** What sort of value the subject is. */
  kind: words(`${STATED_KIND} type kind`),
  /** Columns such as `ioc_type`, which can only hold kinds. A plain `type` may be a threat's type instead. */
  statedKind: words(STATED_KIND),
  label: words(`threattype threat type category classification classificationtype label labels tags tag
    kategorie kategoria categorie categoria`),
  verdict: words('verdict class status result disposition action actiontype fuzzer'),
  /** The columns in which data sets for machine learning mark each row with a 0 or a 1. */
  answer: words('label class'),
  isThreat: words('ismalicious malicious isphishing isphish isthreat'),
  isInnocent: words('isbenign benign islegitimate legitimate falsepositive isfalsepositive whitelisted allowlisted'),
  isCurrent: words('isactive'),
  forDetection: words('toids'),
  confidence: words('confidence confidencescore'),
  percent: words('confidencelevel abuseconfidencescore'),
  /** The source's own rating, on a scale that it doesn't state. */
  score: [],
  /** A flag that is false if the source doesn't want the entry to be detected or blocked. */
  isDetected: [],
  /** Flags for an entry's age: it is too old if the first is true, or the second is false. */
  isDecayed: [],
  isValid: [],
  firstSeen: words(`firstseen firstseenutc firstseenat dateadded dateaddedutc submissiontime detecteddate detected
    discovered insertdate datawpisu created createdat added addedat reported reportedat date datetime timestamp time
    timesource seen seenat datum fecha дата validfrom creationdate`),
  lastSeen: words(
    'lastseen lastseenutc lastseenat lastonline lastreported lastreportedat lastactive lastactivity lastattack',
  ),
  validUntil: words(`validuntil validuntilutc validtill validthrough validthru endofvalidity validityend validityenddate
    expiration expirationtime iocexpiration iocexpiry indicatorexpiration indicatorexpiry expirationdatetime enddate
    endtime endsat activeuntil blockuntil blockeduntil until gultigbis validohasta findevalidite`),
  /** An end date, unless the table is about registrations or certificates. In those tables the date isn't used. */
  expiry: words(`expires expiresat expireson expiresutc expireat expiredate expiredat expiry expirydate expirytime
    expirationdate validto`),
  compromised: words('iscompromised compromised'),
  withdrawn: words(
    'deletedate datawykreslenia deletedat removedat deleted revoked isdeleted isrevoked revokedat withdrawn withdrawnat',
  ),
  tlp: words('tlp'),
  /** MISP's distribution level, which counts only if there is also a `to_ids` column. */
  distribution: words('distribution'),
  family: words(`malwareprintable malwarefamily malwarefamilies family families familyname malwarename threatfamily
    malware fkmalware`),
  tags: words('tags tag labels hashtags attributetag eventtag'),
  /** Kept as a tag, unless the value is only "malicious" or a threat type. */
  classification: words('classification'),
  /** `url` and `link` are left out, because they may hold the threat itself. */
  reference: words(`reference references referenceurl referencelink ref refs urlhauslink urlhausreference threatfoxlink
    phishdetailurl reporturl reportlink report sourceurl sourcelink source permalink tweet tweeturl`),
  /** If PhishTank's columns are present, the type is phishing. */
  phishTank: words('phishid phishdetailurl'),
  /** The tags column of Reefbell's own export. Its values are never read as a threat's type. */
  ownTags: [],
} as const;

export type Role = keyof typeof NAMES;

/** Patterns that give a heading a role by its key words, so that a vendor's `x_acme_score` is still a score. */
export const BY_WORDS: readonly (readonly [Role, RegExp])[] = [
  [
    'score',
    /^(?!.*\b(?:reputation|trust|safety|cvss|epss|rank|popularity|similarity|base|vt|virustotal)\b).*\b(?:m?score|risk|certainty|probability|likelihood)$/,
  ],
  ['confidence', /\bconfidence$/],
  ['isDetected', /\b(?:detection|detect|ids|blocking|actionable|enabled)(?: flag| on)?$/],
  ['isDecayed', /\b(?:decayed|expired|aged|deprecated|retired|stale|obsolete|archived|inactive|outdated)(?: out)?$/],
  ['isValid', /^(?:x \w+ )?(?:is |still |currently )*(?:ioc |indicator )?(?:active|valid|current)$/],
  ['withdrawn', /\b(?:revoked|withdrawn|retracted)$/],
  ['isInnocent', /\b(?:false positive|fp|benign|whitelisted|allowlisted)$/],
  [
    'verdict',
    /\b(?:verdict|disposition|reputation)$|^(?:x \w+ |ioc |indicator |entry |threat |lifecycle )?(?:status|state|lifecycle)$/,
  ],
  [
    'expiry',
    /^(?!.*\b(?:domain|whois|registr\w+|cert\w*|ssl|tls|cookie|dns)\b).*\b(?:expir\w+|decay (?:date|at|time)|sunset|(?:valid|good|keep|active) (?:until|till|thru|through|to)|(?:remove|delete|retired?) (?:after|on|at|by)|ages? out|end of life|eol)\b/,
  ],
  [
    'remark',
    /\b(?:descriptions?|desc|comments?|notes?|context|details?|info|remarks?|role|purpose|usage|summary|reason)$/,
  ],
];
