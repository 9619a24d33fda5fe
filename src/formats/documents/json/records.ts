import { type Context, mergeContexts } from '../../../core/context.js';
import type { Entry } from '../../../core/entry.js';
import { Failure } from '../../../core/failure.js';
import { contextFrom } from '../../context.js';
import type { Format } from '../../format.js';
import { contentOf } from '../../lists/line-list.js';
import { marked, tlpOfJson } from '../../markings/fields.js';
import { entriesFrom, type RecordContext } from '../fields.js';
import type { Layout } from '../headings.js';
import { typeFromLabel } from '../labels.js';
import { rowContext } from '../row-context.js';
import { layoutOfKeys } from './key-layout.js';
import { INDICATORS, isItem, isName, readOutline } from './outline.js';
import { scaleIn, withNestedVerdict } from './own-verdict.js';
import { isObject, type JsonObject, listOf, objectsIn, textOf } from './values.js';
import { type Path, walk } from './walk.js';

/** Matches the names of sections that hold innocent sites, or something other than hosts. */
const NOT_THREATS =
  /allow|white|fuzzy|except|ignor|exclu|benign|deny ?sub|refer|error|famil|legit|victim|false ?pos|\b(?:safe|source|tags?\b|meta(?:data)?\b|target|official|original|brand|files?\b|file ?(?:name|path)|e?mails?\b|packages?\b|name ?server)/i;
/** A bare string counts as a threat only in a top-level array, or in a section whose name matches this or a type. */
const THREATS = /deny|block|black|domain|host|url|ips?$|address|list|data|item|indicator|ioc|threat|result|entr/i;

/** If a record has no name or address of its own, the reader looks inside an object under one of these keys. */
const WRAPPERS = /^(?:threat|indicator|ioc|url|task|attributes|data|_source)$/i;
const DEEPEST_WRAPPING = 4;

/** A key such as `c2` or `indicator` outranks `domain` only if its value could be a host, and isn't a flag or a word. */
function layoutOf(record: JsonObject): Layout<string> {
  const keys = Object.keys(record);
  const layout = layoutOfKeys(keys);
  const isNoHost = (key: string): boolean =>
    layout.accused.includes(key)
      ? !/[.:]/.test(textOf(record[key]))
      : ['boolean', 'undefined'].includes(typeof record[key]) || isObject(record[key]);
  const unfit = layout.subject.filter(isNoHost);
  return unfit.length === 0 ? layout : layoutOfKeys(keys.filter((key) => !unfit.includes(key)));
}

export function isRecord(value: unknown): value is JsonObject {
  if (!isObject(value)) return false;
  const { subject, address, mentions } = layoutOf(value);
  return [...subject, ...address, ...mentions].some((key) => typeof value[key] === 'string');
}

/** Reads a JSON object like a table's row, with its keys as the headings. */
export function recordEntries(record: JsonObject, line: number, context: RecordContext, depth: number = 0): Entry[] {
  const isList = (key: string): boolean =>
    INDICATORS.test(key) && depth < DEEPEST_WRAPPING && objectsIn(record[key]).length > 0;
  return marked(unmarkedEntries(record, line, context, depth), tlpOfJson(record, line, context, isList));
}

/** Adds a report's family, tags and references to each of its indicators. */
function withReport(entries: Entry[], report: JsonObject): Entry[] {
  const layout = layoutOf(report);
  for (const entry of entries) {
    if (!entry.skip)
      addContext(
        entry,
        rowContext(layout, (key) => valuesOf(report[key]), [entry.value]),
      );
  }
  return entries;
}

/** Reefbell's own records keep their context one level down, in lists whose items need no splitting. */
function withInnerContext(entries: Entry[], inner: JsonObject): void {
  const { families, tags, references } = inner;
  if (![families, tags, references].every(Array.isArray)) return void withReport(entries, inner);
  const given = { families: listOf(families), tags: listOf(tags), references: listOf(references) };
  for (const entry of entries) if (!entry.skip) addContext(entry, contextFrom(given, [entry.value]));
}

/** Returns a string whole, to be split at its commas later. An array's items are returned as they are. */
function valuesOf(value: unknown): string | string[] {
  return typeof value === 'string' ? value.trim() : listOf(value);
}

function addContext(entry: Entry, context: Context | undefined): void {
  if (context) entry.context = mergeContexts([entry.context, context]);
}

function unmarkedEntries(record: JsonObject, line: number, context: RecordContext, depth: number): Entry[] {
  const valuesAt = (key: string): string | string[] => valuesOf(record[key]);
  const keys = depth < DEEPEST_WRAPPING ? Object.keys(record) : [];
  const inside = (inner: JsonObject): Entry[] => recordEntries(inner, line, context, depth + 1);
  const listed = keys.filter((key) => INDICATORS.test(key)).flatMap((key) => objectsIn(record[key]));
  if (listed.length > 0) return withReport(listed.flatMap(inside), record);

  const entries = entriesFrom(line, layoutOf(record), (key) => textOf(record[key]), context, valuesAt);
  if (entries.length === 0) {
    const key = keys.find((candidate) => WRAPPERS.test(candidate) && isObject(record[candidate]));
    // The outer fields are merged into the inner object, because they may say that the record is innocent.
    if (key) return inside({ ...record, [key]: undefined, ...(record[key] as JsonObject) });
  }
  for (const entry of entries) withNestedVerdict(entry, record, context.scale);
  if (isObject(record.context)) withInnerContext(entries, record.context);
  // URLhaus names the family of each file that a URL served.
  const families = objectsIn(record.payloads).map((payload) => textOf(payload.signature));
  if (entries[0] && families.length > 0) addContext(entries[0], contextFrom({ families }, []));
  // PhishTank keeps a page's addresses one level down.
  for (const detail of objectsIn(record.details)) {
    for (const key of layoutOf(detail).address) entries[0]?.addresses?.push(textOf(detail[key]));
  }
  return entries.length > 0
    ? entries
    : [{ line, value: JSON.stringify(record), skip: 'no name or address in the record' }];
}

function itemEntries(value: unknown, path: Path, line: number, context: RecordContext): Entry[] {
  const section = path
    .join(' ')
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .replaceAll('_', ' ');
  const type = section ? typeFromLabel(section) : undefined;
  if (NOT_THREATS.test(section) || (!type && /link/i.test(section)))
    return [{ line, value: textOf(value), skip: 'in a section that lists no threats' }];
  if (isObject(value))
    return recordEntries(value, line, context).map((entry) => (entry.type || !type ? entry : { ...entry, type }));
  if (section && !type && !THREATS.test(section))
    return [{ line, value: textOf(value), skip: 'in a section that lists no threats' }];
  return [{ line, value: textOf(value), type }];
}

/**
 * Reads a document whose keys are domain names, such as `{"bad.test": "phishing"}`. A key whose value is an array or
 * another name is not listed, because the key may be the brand that those names imitate.
 */
function keyedEntries(top: JsonObject, context: RecordContext): Entry[] {
  return Object.entries(top).flatMap(([key, value], index): Entry[] => {
    if (Array.isArray(value) || !isName(key)) return [];
    const fields = isObject(value) ? value : { category: value };
    const entries = recordEntries({ ...fields, iocValue: key }, index + 1, context);
    return entries.map((entry) =>
      entry.type && !textOf(value).includes('.') ? entry : { skip: 'a key with no threat type', ...entry },
    );
  });
}

function startsAsJson(lines: string[]): boolean {
  return /^(?:\{|\[\s*(?:["{[\]]|$))/.test(lines[0] ?? '');
}

/**
 * Reads arrays of names or records, at the top level or under a key. ThreatFox, PhishTank, Polkadot and most APIs use
 * this form.
 */
export const records: Format = {
  name: 'json',
  unit: 'record',
  detect: (sample) => startsAsJson([...contentOf(sample), sample.text.trimStart()]),

  async *read(text, sample, notes, reread): AsyncGenerator<Entry[]> {
    const context: RecordContext = { notes, unit: 'record', scale: scaleIn(sample.text), isList: sample.isList };
    const { tlp, about } = await readOutline(reread, context);
    const batches = walk(text, {
      item(value, path, line): Entry[] | undefined {
        if (!isItem(path)) return undefined;
        const entries = itemEntries(value, path, line, context);
        return path.length === 1 && INDICATORS.test(String(path[0])) ? withReport(entries, about) : entries;
      },
      close(value, isTop): Entry[] {
        if (
          isTop &&
          typeof value.version !== 'undefined' &&
          /^(?:string|substring|hostname|cidr|regex)$/.test(textOf(value.type))
        ) {
          throw new Failure('This is a MISP warning list, of innocent names; load it with "reefbell protect".');
        }
        return isTop ? keyedEntries(value, context) : [];
      },
    });
    for await (const entries of batches) yield marked(entries, tlp);
  },
};
