import { remember } from '../../../core/collections.js';
import type { Entry } from '../../../core/entry.js';
import { Failure } from '../../../core/failure.js';
import { entriesFrom, type Layout, layoutFrom, type RecordContext } from '../fields.js';
import type { Format } from '../format.js';
import { typeFromLabel } from '../labels.js';
import { contentOf } from '../line-list.js';
import { isObject, type JsonObject, objectsIn, textOf } from './values.js';
import { type Path, walk } from './walk.js';

/** Sections of a document that name innocent sites or say something else. */
const NOT_THREATS = /allow|white|fuzzy|except|ignor|exclu|safe|benign|denysub|refer|link|source|error|tag|meta/i;
/** Bare strings are threats only at the top, or under a name that says so. */
const THREATS = /deny|block|black|domain|host|url|ips?$|address|list|data|item|indicator|ioc|threat|result|entr/i;

const layouts = new Map<string, Layout<string>>();

function layoutOf(record: JsonObject): Layout<string> {
  const keys = Object.keys(record);
  const signature = keys.join();
  let layout = layouts.get(signature);
  if (!layout) {
    layout = layoutFrom(keys.map((key) => [key, key]));
    remember(layouts, signature, layout, 100);
  }
  return layout;
}

export function isRecord(value: unknown): value is JsonObject {
  if (!isObject(value)) return false;
  const { subject, address } = layoutOf(value);
  return [...subject, ...address].some((key) => typeof value[key] === 'string');
}

/** An object whose keys are named as a table's columns would be. */
export function recordEntries(record: JsonObject, line: number, context: RecordContext): Entry[] {
  const entries = entriesFrom(line, layoutOf(record), (key) => textOf(record[key]), context);
  // PhishTank keeps a page's addresses one level down.
  for (const detail of objectsIn(record.details)) {
    for (const key of layoutOf(detail).address) entries[0]?.addresses?.push(textOf(detail[key]));
  }
  return entries.length > 0
    ? entries
    : [{ line, value: JSON.stringify(record), skip: 'no name or address in the record' }];
}

function itemEntries(value: unknown, path: Path, line: number, context: RecordContext): Entry[] {
  const section = path.join(' ');
  const type = section ? typeFromLabel(section) : undefined;
  if (NOT_THREATS.test(section)) return [{ line, value: textOf(value), skip: 'in a section that lists no threats' }];
  if (isObject(value))
    return recordEntries(value, line, context).map((entry) => (entry.type || !type ? entry : { ...entry, type }));
  if (section && !type && !THREATS.test(section))
    return [{ line, value: textOf(value), skip: 'in a section that lists no threats' }];
  return [{ line, value: textOf(value), type }];
}

function startsAsJson(lines: string[]): boolean {
  return /^(?:\{|\[\s*(?:["{[\]]|$))/.test(lines[0] ?? '');
}

/** Arrays of names or of records, at the top or under a key: ThreatFox, PhishTank, Polkadot and most APIs. */
export const records: Format = {
  name: 'json',
  unit: 'record',
  detect: (sample) => startsAsJson([...contentOf(sample), sample.text.trimStart()]),

  read: (text, _sample, notes) =>
    walk(text, {
      item: (value, path, line) =>
        path.some((key) => typeof key === 'number')
          ? undefined
          : itemEntries(value, path, line, { notes, unit: 'record' }),
      close(value, isTop): Entry[] {
        if (
          isTop &&
          typeof value.version !== 'undefined' &&
          /^(?:string|substring|hostname|cidr|regex)$/.test(textOf(value.type))
        ) {
          throw new Failure('This is a MISP warning list, of innocent names; load it with "reefbell protect".');
        }
        return [];
      },
    }),
};
