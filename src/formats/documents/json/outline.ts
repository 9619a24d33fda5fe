import type { Entry } from '../../../core/entry.js';
import { normalise } from '../../../core/normalise.js';
import { strictest, type Tlp } from '../../../core/tlp.js';
import type { Reread } from '../../format.js';
import { mentions, runThrough } from '../../look-ahead.js';
import { isMarkingKey, JSON_HINT, tlpOfJson } from '../../markings/fields.js';
import type { Notebook } from '../../notes.js';
import { isObject, type JsonObject } from './values.js';
import { type Path, walk } from './walk.js';

/** Where a report keeps its indicators. Its own `url` is then a link to it. */
export const INDICATORS: RegExp = /^(?:indicators|iocs|observables)$/i;

const HINT = new RegExp(String.raw`"(?:indicators|iocs|observables)"\s*:|${JSON_HINT.source}`, 'i');
/** Keys that describe a document, and are no indicator. */
const ABOUT =
  /^_?(?:meta(?:data)?|header|info|tags|labels|title|name|description|source|author|version|date|generated\w*|count|classification)$/i;
const CONTEXT = /^(?:malware\w{0,10}|famil(?:y|ies)|tags|labels|references?)$/i;
const MOST_ITEMS = 100;

/** What a JSON document says outside its records, before or after them. */
export interface Outline {
  tlp: Tlp | undefined;
  /** Its own family, tags and references, under the keys that it has for them. */
  about: Record<string, unknown[]>;
}

export function isName(key: string): boolean {
  return key.includes('.') && normalise(key).kind !== 'rejected';
}

/** Whether an array's items are records, and not parts of one. */
export function isItem(path: Path): boolean {
  return !path.some((key) => typeof key === 'number');
}

/** The marking of a record that holds nothing else, and so speaks for its file. */
export function tlpOfHeader(record: JsonObject, line: number, notebook: Notebook): Tlp | undefined {
  const isHeader = Object.keys(record).every((key) => ABOUT.test(key) || isMarkingKey(key));
  return isHeader ? tlpOfJson(record, line, notebook) : undefined;
}

export async function readOutline(reread: Reread, notebook: Notebook): Promise<Outline> {
  const outline: Outline = { tlp: undefined, about: {} };
  if (!(await mentions(reread, HINT))) return outline;

  function mark(tlp: Tlp | undefined): Entry[] {
    outline.tlp = strictest(outline.tlp, tlp);
    return [];
  }

  function keep(key: string, value: unknown): void {
    if (!CONTEXT.test(key)) return;
    const items = outline.about[key] ?? [];
    if (items.length < MOST_ITEMS) outline.about[key] = [...items, value];
  }

  await runThrough(
    walk(await reread(), {
      item(value, path, line): Entry[] | undefined {
        if (!isItem(path)) return undefined;
        if (path.length === 1) keep(String(path[0]), value);
        if (path.some((key) => isMarkingKey(String(key)))) return mark(tlpOfJson({ tlp: value }, line, notebook));
        return mark(isObject(value) ? tlpOfHeader(value, line, notebook) : tlpOfJson(value, line, notebook));
      },
      close(value, isTop): Entry[] {
        if (!isTop) return [];
        for (const [key, field] of Object.entries(value)) if (typeof field === 'string') keep(key, field);
        return mark(tlpOfJson(value, 1, notebook, isName));
      },
    }),
  );
  return outline;
}
