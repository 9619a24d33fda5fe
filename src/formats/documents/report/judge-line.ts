import type { Entry } from '../../../core/entry.js';
import type { ThreatType } from '../../../core/threat.js';
import { couldBeFileName, isPackageName, isUsuallyFileName } from '../kinds.js';
import { typeFromLabel, typeInRemark } from '../labels.js';
import type { Candidate } from './candidates.js';
import { announcesIndicators, callsInnocent, type Mark, markOf } from './marks.js';

/** What stands around a line. */
export interface Setting {
  /** The nearest first. */
  marks: readonly Mark[];
  /** It goes on from a sentence in the line before. */
  isProse?: boolean;
  /** Its author defangs, so a live link is likely a reference. */
  defangs?: boolean;
  /** Its author defangs dots, and not only schemes, so a live name among other words is likely innocent. */
  defangsNames?: boolean;
  /** The text is mostly names, so one that stands alone needs no heading. */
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

/** With more words than this before it, a name is part of a sentence. */
const LONGEST_LEAD = 4;
const LABEL = /([\p{L}][\p{L}\p{N} &/_()-]{0,60})["'*]{0,3}\s?[:=]\s*[-["'(\s]*$/u;
const NAMED_AS_VICTIM =
  /\b(?:(?:legitimate|benign|official|genuine|real)(?: [\w-]+){0,4}|impersonat(?:es|ing|ed)|mimic(?:s|king)|spoof(?:s|ing)|typosquats?(?:ting)?|imitat(?:es|ing)|(?:posing|masquerading) as)(?: the| of)?[,:]? [(`*"']*$/i;
const NAMED_AS_SOURCE =
  /\b(?:see|blog|post|article|report|research|analysis|available|published|documented|described|more|details|source)\b[^.]{0,80}$/i;
/** A relay that a mail passed, and a certificate's subject, which its maker chooses freely. */
const HEARSAY = /(?:\breceived: from|\bcommon ?name ?[:=]|\bCN ?=) ?["'(]?$/i;
/** As in `GET /page?src=`. */
const IN_QUERY = /\s\/[^\s?]*\?\S*$/;
/** Part of a longer string in code, such as the link in a crawler's user agent. */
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
    // Among other words, a live name needs a label of its own, where its author defangs or it is a value in code.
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
  // The normaliser says why it can't be listed.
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
  // A key in code, such as a Kubernetes annotation.
  if (isBareName && value.includes('/') && after.startsWith('":')) return 'doubt';
  if (isBareName && setting.defangsNames && isPackageName(value)) return 'doubt';
  // `Agent.AE` and `System.Net` are names of another kind.
  if (isBareName && /[a-z].*\.[A-Z]\w*$/.test(value) && !value.includes('/')) return FILE_NAME;
  if (isBareName && isUsuallyFileName(value)) return isLeading && marks[0] === 'hosts' ? 'doubt' : FILE_NAME;
  if (kind === 'url' && NAMED_AS_SOURCE.test(before.slice(-120)) && marks[0] !== 'threat') return REFERENCE;
  if (!isLeading) return kind === 'url' && setting.defangs ? REFERENCE : 'doubt';
  if (mark) return kind === 'url' && setting.defangs ? 'doubt' : 'threat';
  return setting.isList && !marks.includes('file') && !NAMED_AS_SOURCE.test(before.slice(-120)) ? 'threat' : 'doubt';
}

/** The nearest that speaks of this kind of thing. "URL:" yields to the mark around it, such as "References". */
function decidingMark({ value, kind, isDefanged }: Candidate, marks: readonly Mark[]): Mark | undefined {
  const applies = (mark: Mark): boolean => {
    if (mark === 'file') return kind === 'name' && (!isDefanged || couldBeFileName(value));
    if (mark === 'package') return kind === 'name' && (!isDefanged || isPackageName(value));
    return mark !== 'reference' || kind === 'url' || !isDefanged;
  };
  const [first, second] = marks.filter(applies);
  // A live link under "Files" is not covered by the "Indicators" above that.
  if (!isDefanged && marks[0] === 'file' && first !== 'file') return undefined;
  return first === 'hosts' && second && second !== 'file' && second !== 'package' ? second : first;
}

function wordsIn(text: string): number {
  return text.slice(0, 500).match(/\p{L}{2,}/gu)?.length ?? 0;
}

/** Words that follow with nothing to set them apart make a sentence, and not a remark. */
function isSentence(candidates: readonly Candidate[]): boolean {
  const after = candidates.at(-1)?.after ?? '';
  return /^[`'"*)]* \p{Ll}/u.test(after) && wordsIn(after) > LONGEST_LEAD && !/^\W*(?:port|tcp|udp)\b/.test(after);
}
