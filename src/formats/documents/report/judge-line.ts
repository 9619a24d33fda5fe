import type { Entry } from '../../../core/entry.js';
import type { ThreatType } from '../../../core/threat.js';
import { couldBeFileName, isPackageName, isUsuallyFileName } from '../kinds.js';
import { typeFromLabel, typeInRemark } from '../labels.js';
import type { Candidate } from './candidates.js';
import { announcesIndicators, callsInnocent, type Mark, markOf } from './marks.js';

/** What the rest of the document says about a line. */
export interface Setting {
  /** The meanings of the headings above the line, starting with the nearest. */
  marks: readonly Mark[];
  /** The line continues a sentence from the line before. */
  isProse?: boolean;
  /** The author defangs threats, so a link that isn't defanged is probably a reference. */
  defangs?: boolean;
  /** The author defangs dots as well as schemes, so a name in a sentence that isn't defanged is probably innocent. */
  defangsNames?: boolean;
  /** The text is mostly names, so a name that stands alone counts as a threat without a heading. */
  isList?: boolean;
  /** The type that the heading above names. */
  type?: ThreatType;
  /** The text is from a mail, a page, a PDF or a sheet, and no heading has said that indicators follow. */
  isUnannounced?: boolean;
}

export type Finding = Pick<Entry, 'value' | 'skip' | 'doubt' | 'addresses' | 'type'>;
type Ruling = 'threat' | 'doubt' | { skip: string };

const INNOCENT = { skip: 'marked as innocent' };
const REFERENCE = { skip: 'a reference' };
const FILE_NAME = { skip: 'a file name' };
const PACKAGE_NAME = { skip: 'a package name' };

/** If a name has more than this many words before it, the name is part of a sentence. */
const LONGEST_LEAD = 4;
const LABEL = /([\p{L}][\p{L}\p{N} &/_()-]{0,60})["'*]{0,3}\s?[:=]\s*[-["'(\s]*$/u;
const NAMED_AS_VICTIM =
  /\b(?:(?:legitimate|benign|official|genuine|real)(?: [\w-]+){0,4}|impersonat(?:es|ing|ed)|mimic(?:s|king)|spoof(?:s|ing)|typosquats?(?:ting)?|imitat(?:es|ing)|(?:posing|masquerading) as)(?: the| of)?[,:]? [(`*"']*$/i;
const NAMED_AS_SOURCE =
  /\b(?:see|blog|post|article|report|research|analysis|available|published|documented|described|more|details|source)\b[^.]{0,80}$/i;
/** Matches the lead-in to a mail relay or a certificate's subject. An attacker can put any name in either. */
const HEARSAY = /(?:\breceived: from|\bcommon ?name ?[:=]|\bCN ?=) ?["'(]?$/i;
/** Matches the text before a name that is in a URL's query, as in `GET /page?src=`. */
const IN_QUERY = /\s\/[^\s?]*\?\S*$/;
/** Matches the text before a name that is inside a longer string in code, such as a crawler's user agent. */
const IN_STRING = /[=:] *["'][^"']*\p{L}[^"']*$/u;
const ASKS_TO_ALLOW =
  /\b(?:unblock|delist|(?:allow|white)list|our (?:own )?(?:customer|client|partner|domain|site)|victim)[:,]? $/i;
const AFTER_HASH = /\b[\da-f]{32,64}: *$/i;
const ASCIIDOC_ATTRIBUTE = /^:[\w-]+: +$/;

/** Decides for each candidate of one line or cell whether the document calls it a threat. */
export function judgeLine(line: string, candidates: readonly Candidate[], setting: Setting): Finding[] {
  const lead = candidates[0]?.before ?? '';
  const isItem =
    !setting.isProse && wordsIn(lead.slice(-200).replace(LABEL, '')) <= LONGEST_LEAD && !isSentence(candidates);
  let label: Mark | undefined;
  let labelText = '';
  const typeOfLine = isItem ? typeInRemark(`${lead} ${candidates.at(-1)?.after}`) : undefined;
  const types: (ThreatType | undefined)[] = [];
  const rulings = candidates.map((candidate, at) => {
    const own = LABEL.exec(candidate.before.slice(-80))?.[1];
    // One label covers a row of names, and an address in brackets belongs to the name before it.
    if (own && (at === 0 || candidate.kind !== 'address')) [label, labelText] = [markOf(own), own];

    types[at] = typeFromLabel(labelText) ?? typeInRemark(candidate.before.slice(-40)) ?? typeOfLine ?? setting.type;
    if (AFTER_HASH.test(candidate.before.slice(-80))) label = 'file';
    if (at === 0 && ASCIIDOC_ATTRIBUTE.test(lead)) label = 'reference';
    const isLeading = isItem && (at === 0 || own !== undefined || wordsIn(candidate.before) <= 2);
    const marks = label ? [label, ...setting.marks] : setting.marks;
    const ruling = rule(candidate, marks, isLeading, setting);
    if (ruling === 'threat' && setting.isUnannounced && !candidate.isDefanged && !announcesIndicators(labelText))
      return 'doubt';
    // A name that follows other words and isn't defanged needs its own label, if the author defangs names or the name
    // is a quoted value in code. Without a label it goes to review.
    const isAside = candidate.kind === 'name' && !candidate.isDefanged && !label && wordsIn(candidate.before) > 0;
    const isUnvouched = setting.defangsNames || /["']: *["']$/.test(candidate.before.slice(-20));
    return ruling === 'threat' && isAside && isUnvouched ? 'doubt' : ruling;
  });

  const named = candidates.findIndex(({ kind }) => kind !== 'address');
  const isBeside = (at: number): boolean =>
    named >= 0 && candidates[at]?.kind === 'address' && !candidates[at].isDefanged;
  const addresses = candidates.filter((_, at) => isBeside(at)).map(({ value }) => value);
  return candidates.flatMap(({ value }, at): Finding[] => {
    const ruling = rulings[isBeside(at) ? named : at] as Ruling;
    const found = { value, ...(types[at] && { type: types[at] }) };
    if (ruling === 'threat') return isBeside(at) ? [] : [at === named && isItem ? { ...found, addresses } : found];
    return [ruling === 'doubt' ? { ...found, doubt: line } : { value, ...ruling }];
  });
}

function rule(candidate: Candidate, marks: readonly Mark[], isLeading: boolean, setting: Setting): Ruling {
  const { value, kind, isDefanged, before, after } = candidate;
  // The value is passed on, so that the normaliser rejects it and reports the reason.
  if (kind === 'other') return 'threat';
  if (NAMED_AS_VICTIM.test(before.slice(-80)) && !/compromis|hacked/i.test(before + after)) return INNOCENT;
  if (callsInnocent(after))
    return isLeading || /^\W{0,6}(?:is |was )?(?:an? )?(?:legit|benign|no[nt])/i.test(after) ? INNOCENT : 'doubt';
  if (callsInnocent(before)) return isLeading ? INNOCENT : 'doubt';
  if (ASKS_TO_ALLOW.test(before.slice(-60))) return 'doubt';
  if (candidate.isFragment) return isDefanged ? 'doubt' : FILE_NAME;

  const isBareName = kind === 'name' && !isDefanged;
  const mark = decidingMark(candidate, marks);
  if (mark === 'innocent') return INNOCENT;
  if (mark === 'reference') return REFERENCE;
  if (mark === 'file') return FILE_NAME;
  if (mark === 'package' || (isBareName && mark !== 'threat' && mark !== 'hosts' && isPackageName(value)))
    return PACKAGE_NAME;
  if (mark === 'doubtful') return 'doubt';
  if (!isDefanged && IN_STRING.test(before.slice(-200))) return 'doubt';
  if (HEARSAY.test(before.slice(-40)) || IN_QUERY.test(before.slice(-200))) return 'doubt';
  if (candidate.isParent) return isDefanged && isLeading && mark ? 'threat' : 'doubt';
  if (isDefanged) return 'threat';
  if (candidate.isLink) return mark === 'threat' ? 'doubt' : REFERENCE;
  if (isBareName && after.startsWith('\\')) return FILE_NAME;
  // This is a key in code, such as a Kubernetes annotation.
  if (isBareName && value.includes('/') && after.startsWith('":')) return 'doubt';
  if (isBareName && setting.defangsNames && isPackageName(value)) return 'doubt';
  // Names such as `Agent.AE` and `System.Net` are malware or class names, not domains.
  if (isBareName && /[a-z].*\.[A-Z]\w*$/.test(value) && !value.includes('/')) return FILE_NAME;
  if (isBareName && isUsuallyFileName(value)) return isLeading && marks[0] === 'hosts' ? 'doubt' : FILE_NAME;
  if (kind === 'url' && NAMED_AS_SOURCE.test(before.slice(-120)) && marks[0] !== 'threat') return REFERENCE;
  if (!isLeading) return kind === 'url' && setting.defangs ? REFERENCE : 'doubt';
  if (mark) return kind === 'url' && setting.defangs ? 'doubt' : 'threat';
  return setting.isList && !marks.includes('file') && !NAMED_AS_SOURCE.test(before.slice(-120)) ? 'threat' : 'doubt';
}

/** Picks the nearest mark that applies to the candidate. A vague one, such as "URL:", yields to "References" above. */
function decidingMark({ value, kind, isDefanged }: Candidate, marks: readonly Mark[]): Mark | undefined {
  const applies = (mark: Mark): boolean => {
    if (mark === 'file') return kind === 'name' && (!isDefanged || couldBeFileName(value));
    if (mark === 'package') return kind === 'name' && (!isDefanged || isPackageName(value));
    return mark !== 'reference' || kind === 'url' || !isDefanged;
  };
  const [first, second] = marks.filter(applies);
  // Under "Indicators" and then "Files", a link that isn't defanged doesn't count as one of the indicators.
  if (!isDefanged && marks[0] === 'file' && first !== 'file') return undefined;
  return first === 'hosts' && second && second !== 'file' && second !== 'package' ? second : first;
}

function wordsIn(text: string): number {
  return text.slice(0, 500).match(/\p{L}{2,}/gu)?.length ?? 0;
}

/** Whether the line goes on as a sentence after its last name. A remark would be set apart by punctuation. */
function isSentence(candidates: readonly Candidate[]): boolean {
  const after = candidates.at(-1)?.after ?? '';
  return /^[`'"*)]* \p{Ll}/u.test(after) && wordsIn(after) > LONGEST_LEAD && !/^\W*(?:port|tcp|udp)\b/.test(after);
}
