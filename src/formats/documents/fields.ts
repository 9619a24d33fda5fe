import { type DayOrder, parseDate } from '../../core/dates.js';
import type { Entry } from '../../core/entry.js';
import { Failure } from '../../core/failure.js';
import { joinRanges } from '../../core/range-notation.js';
import type { Tlp } from '../../core/tlp.js';
import { marked, readMarking } from '../markings/fields.js';
import { markingsIn, strictestOf, UNKNOWN_MARKING } from '../markings/words.js';
import { type Notebook, note } from '../notes.js';
import type { Layout } from './headings.js';
import { isRestricted } from './json/misp-labels.js';
import { confidenceFrom, typeFromLabel, typeInRemark } from './labels.js';
import type { Role } from './roles.js';
import { rowContext, type ValuesAt } from './row-context.js';
import { rowEnd } from './row-end.js';
import { subjectsOfRow } from './row-subjects.js';
import { applyVerdict, NO, sourceVerdict, YES } from './source-verdict.js';

const NOTHING = /^(?:|none|null|n\/?a|-|unknown)$/i;
const DECORATION = /^(?:['`]|\*\*)(.*?)(?:['`]|\*\*)$/;

export interface RecordContext extends Notebook {
  dayOrder?: DayOrder;
  /** The first label in the file that was 0, 1 or -1. A file that goes on to use a second such number is refused. */
  answer?: string;
  /** The highest possible score in this file: 1, 10 or 100. */
  scale?: number;
  /** True for a feed. If a feed's row has a threat, the names in its other columns are not sent to review. */
  isList?: boolean;
}

/** Maps one row or object to its entries. Tables and JSON both use this function, so they follow the same rules. */
export function entriesFrom<Place>(
  line: number,
  layout: Layout<Place>,
  textAt: (place: Place) => string,
  context: RecordContext,
  valuesAt: ValuesAt<Place> = textAt,
): Entry[] {
  const entries = unmarkedEntries(line, layout, textAt, context, valuesAt);
  return entries.length > 0 ? marked(entries, tlpOfRow(line, layout, textAt, context)) : entries;
}

function tlpOfRow<Place>(
  line: number,
  layout: Layout<Place>,
  textAt: (place: Place) => string,
  context: RecordContext,
): Tlp | undefined {
  const markings = layout.tlp.map((place) => readMarking(textAt(place), line, context));
  for (const place of layout.tags) markings.push(...markingsIn(textAt(place)));
  const isKept = layout.distribution.some((place) => isRestricted(textAt(place)));
  return strictestOf(markings) ?? (isKept ? UNKNOWN_MARKING : undefined);
}

function unmarkedEntries<Place>(
  line: number,
  layout: Layout<Place>,
  textAt: (place: Place) => string,
  context: RecordContext,
  valuesAt: ValuesAt<Place>,
): Entry[] {
  const all = (role: Role): string[] =>
    layout[role].length === 0
      ? []
      : layout[role].map((place) => textAt(place).replace(DECORATION, '$1')).filter((text) => !NOTHING.test(text));
  const { threats, links, addresses, mentioned, skip, doubt } = subjectsOfRow(all, context.isList);
  const reviewed = context.isList && threats.length > 0 ? [] : mentioned;
  const [shown] = [...threats, ...reviewed];
  if (shown === undefined) return [];
  // In MISP, a category says where in an attack an attribute was seen, and not what sort of attack it was.
  const labels = all('label').filter((text) => layout.forDetection.length === 0 || !/^payload /i.test(text));
  const verdicts = [...labels, ...all('verdict')];
  refuseUnclear(all('answer'), verdicts, line, context);
  const verdict = sourceVerdict(all, verdicts, context.scale ?? 100);
  const isForContext = !verdict.isWithdrawn && all('forDetection').some((text) => NO.test(text));
  if (skip || isForContext) return [{ line, value: shown, skip: skip ?? 'not meant for detection (to_ids)' }];
  const [percent] = all('percent');
  const confidence = percent ?? all('confidence')[0];
  const [date] = all('firstSeen');
  const [lastSeen] = all('lastSeen');
  // A feed's type is the one that it was subscribed with, whatever its descriptions mention.
  const remarks = context.isList ? [] : all('remark');
  const kinds = all('kind');
  const isPair = kinds.some((kind) => kind.includes('|'));
  const address = kinds.includes('domain|ip') ? shown.split('|')[1] : undefined;
  const values = threats.flatMap((text) => (isPair ? text.split('|', 1) : (severalIn(text) ?? text)));
  const entry: Entry = {
    line,
    value: shown,
    addresses: address ? [...addresses, address] : addresses,
    type:
      labels.map(typeFromLabel).find(Boolean) ??
      (layout.phishTank.length > 0 ? 'phishing' : undefined) ??
      remarks.map(typeInRemark).find(Boolean),
    confidence: confidence === undefined ? undefined : confidenceFrom(confidence, percent !== undefined),
    firstSeen: date === undefined ? undefined : parseDate(date, context.dayOrder),
    lastSeen: lastSeen === undefined ? undefined : parseDate(lastSeen, context.dayOrder),
    validUntil: rowEnd(all, line, context, context.dayOrder),
    compromised:
      all('compromised').some((text) => YES.test(text)) || verdicts.some((text) => /^compromised/i.test(text)),
    context: rowContext(layout, valuesAt, [...values, ...all('subject'), ...addresses]),
  };
  if (doubt) entry.doubt = `${shown} (${doubt})`;
  const [reverseName] = all('reverseName');
  if (reverseName) {
    note(
      context,
      'Names',
      reverseName,
      line,
      'were taken for the providers of listed addresses. To list them, call the field "ioc"',
    );
  }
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
  if (verdict.lowScore !== undefined)
    note(
      context,
      'Scores',
      all('score')[0] ?? '',
      line,
      `are 30% or less of the file's scale of ${context.scale ?? 100}, so those entries are too weak to list`,
    );
  applyVerdict(entry, verdict);
  return [
    ...values.map((value) => ({ ...entry, value })),
    ...links.map((value) => ({ ...entry, value, sparesHost: true })),
    ...reviewed.map((value) => ({ ...entry, value, doubt: `${value} (no heading calls its column a threat)` })),
  ];
}

/** Refuses a file that mixes innocent names with threats in a way that a single row doesn't reveal. */
function refuseUnclear(answers: string[], verdicts: string[], line: number, context: RecordContext): void {
  if (verdicts.includes('unblock')) {
    throw new Failure(`This is a log of changes (${context.unit} ${line} unblocks a name); use the current list.`);
  }
  const answer = answers.find((text) => /^(?:0|-?1)$/.test(text));
  context.answer ??= answer;
  if (answer === undefined || answer === context.answer) return;
  throw new Failure(
    `Entries are labelled ${context.answer} and ${answer} (${context.unit} ${line}), and either could mean innocent; ` +
      'call that field "is_malicious" or "is_benign", with 1 for yes and 0 for no.',
  );
}

/** Splits a cell that holds several names or URLs. Returns undefined for one URL that has a comma or space in it. */
function severalIn(value: string): string[] | undefined {
  if (!/[\s,;]/.test(value)) return undefined;
  const parts = joinRanges(value)
    .split(/[\s,;]+/)
    .filter(Boolean);
  const fits = value.includes('/') ? /^\w+:\/\// : /\w[[\]]?[.:][[\]:]?\w/;
  return parts.every((part) => fits.test(part)) ? parts : undefined;
}
