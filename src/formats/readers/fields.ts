import type { Entry } from '../../core/entry.js';
import { excerpt, words } from '../../core/text.js';
import { type DayOrder, parseDate } from './dates.js';
import { confidenceFrom, typeFromLabel } from './labels.js';

/** What each role's column or key is called, best first, in lower case and with letters and digits alone. */
const NAMES = {
  subject:
    words(`iocvalue ioc indicatorvalue indicator observable marked domain domainname domains fqdn hostname host hosts
    url urls uri value entry site website`),
  address: words(
    'ip ips ipaddress ipaddresses ipaddr ipv4 ipv6 dstip destinationip resolvedip resolvedips serverip address',
  ),
  /** What sort of value the subject is. */
  kind: words('ioctype indicatortype type kind'),
  label: words('threattype threat type category classification classificationtype label labels tags tag'),
  verdict: words('verdict class status result disposition'),
  forDetection: words('toids'),
  confidence: words('confidence confidencescore'),
  percent: words('confidencelevel'),
  firstSeen: words(`firstseen firstseenutc firstseenat dateadded dateaddedutc submissiontime detecteddate detected
    discovered insertdate created createdat added addedat reported reportedat date datetime timestamp time seen seenat`),
  compromised: words('iscompromised compromised'),
  withdrawn: words('deletedate'),
  /** PhishTank's columns say the type by being there. */
  phishTank: words('phishid phishdetailurl'),
} as const;

export type Role = keyof typeof NAMES;

/** Where each role's values are, in order of preference: a table's column numbers or a JSON object's keys. */
export type Layout<Place> = Record<Role, Place[]>;

/** A heading such as `bad_domain` or `Phishing Link` outranks a plain `url`, which is then a reference. */
const MARKED =
  /^(?:bad|evil|malicious|malware|phish(?:ing)?|threat|blocked|suspicious|c2|ioc|fake|scam)(?:domain|host|hostname|url|link|site)s?$/;

export function fieldName(heading: string): string {
  return heading
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^a-z0-9]/g, '');
}

export function layoutFrom<Place>(headings: readonly (readonly [Place, string])[]): Layout<Place> {
  const named = headings.map(([place, heading]) => ({ place, name: fieldName(heading).replace(MARKED, 'marked') }));
  const placesOf = (names: readonly string[]): Place[] =>
    names.flatMap((name) => named.filter((field) => field.name === name).map((field) => field.place));
  return Object.fromEntries(Object.entries(NAMES).map(([role, names]) => [role, placesOf(names)])) as Layout<Place>;
}

const NOTHING = /^(?:|none|null|n\/?a|-|unknown)$/i;
const OTHER_KIND =
  /hash|md5|sha\d|e-?mail|file|mutex|regi?s?t?r?y?key|cve|yara|ja3|asn|cidr|wallet|user.?agent|^(?:link|comment|text)$/i;
const INNOCENT =
  /^(?:benign|legit(?:imate)?|clean|safe|good|harmless|(?:white|allow)list(?:ed)?|false[ _-]?positive|not?n?[ _-](?:phish|mal|a threat)\w*)$/i;
const DECORATION = /^(?:['`]|\*\*)(.*?)(?:['`]|\*\*)$/;

export interface RecordContext {
  notes: Set<string>;
  unit: 'line' | 'record';
  dayOrder?: DayOrder;
}

/** Maps one row or object to its entries. Tables and JSON share it, so a feed reads the same in both. */
export function entriesFrom<Place>(
  line: number,
  layout: Layout<Place>,
  textAt: (place: Place) => string,
  context: RecordContext,
): Entry[] {
  const all = (role: Role): string[] =>
    layout[role].map((place) => textAt(place).replace(DECORATION, '$1')).filter((text) => !NOTHING.test(text));
  const addresses = all('address').flatMap((text) => text.split(/[\s,;|]+/));
  const [given = addresses.join(' ')] = all('subject');
  if (given === '') return [];
  const skip = reasonToSkip(all);
  if (skip) return [{ line, value: given, skip }];

  const [percent] = all('percent');
  const confidence = percent ?? all('confidence')[0];
  const [date] = all('firstSeen');
  const [value = '', address] = all('kind').includes('domain|ip') ? given.split('|') : [given];
  const entry: Entry = {
    line,
    value,
    addresses: address ? [...addresses, address] : addresses,
    type: all('label').map(typeFromLabel).find(Boolean) ?? (layout.phishTank.length > 0 ? 'phishing' : undefined),
    confidence: confidence === undefined ? undefined : confidenceFrom(confidence, percent !== undefined),
    firstSeen: date === undefined ? undefined : parseDate(date, context.dayOrder),
    compromised: all('compromised').some((text) => /^(?:true|yes|1)$/i.test(text)),
  };
  if (date && !entry.firstSeen) {
    note(
      context,
      'Dates',
      date,
      line,
      'are unreadable or ambiguous, so those entries count as first seen now. Write 2024-01-31',
    );
  }
  if (confidence && entry.confidence === undefined) {
    note(
      context,
      'Confidences',
      confidence,
      line,
      'are unreadable, so those entries have the default. Write 0.75 or 75%',
    );
  }
  return severalIn(value)?.map((part) => ({ ...entry, value: part })) ?? [entry];
}

function reasonToSkip(all: (role: Role) => string[]): string | undefined {
  if (all('kind').some((kind) => OTHER_KIND.test(kind))) return 'another kind of indicator';
  if (all('withdrawn').length > 0) return 'withdrawn by its source';
  if (all('forDetection').some((text) => /^(?:0|false)$/i.test(text))) return 'not meant for detection (to_ids)';
  return [...all('label'), ...all('verdict')].some((text) => INNOCENT.test(text)) ? 'marked as innocent' : undefined;
}

/** A cell with several names or several URLs. One URL with a comma or a space in it stays whole. */
function severalIn(value: string): string[] | undefined {
  if (!/[\s,;]/.test(value)) return undefined;
  const parts = value.split(/[\s,;]+/).filter(Boolean);
  const fits = value.includes('/') ? /^\w+:\/\// : /\w[[\]]?[.:][[\]:]?\w/;
  return parts.every((part) => fits.test(part)) ? parts : undefined;
}

/** One note for each topic, however many entries it concerns. */
function note({ notes, unit }: RecordContext, topic: string, text: string, line: number, finding: string): void {
  for (const known of notes) if (known.startsWith(topic)) return;
  notes.add(`${topic} such as "${excerpt(text, 40)}" (${unit} ${line}) ${finding}.`);
}
