import type { Entry } from '../../../core/entry.js';
import { normalise } from '../../../core/normalise.js';
import { strictest, type Tlp } from '../../../core/tlp.js';
import type { Reread } from '../../format.js';
import { mentions, runThrough } from '../../look-ahead.js';
import { isMarkingKey, JSON_HINT, tlpOfJson } from '../../markings/fields.js';
import type { Notebook } from '../../notes.js';
import { isObject, type JsonObject } from './values.js';
import { type Path, walk } from './walk.js';

/** The keys under which a report keeps its indicators. Beside such a key, `url` is a link to the report itself. */
export const INDICATORS: RegExp = /^(?:indicators|iocs|observables)$/i;

const HINT = new RegExp(String.raw`"(?:indicators|iocs|observables)"\s*:|${JSON_HINT.source}`, 'i');
/** Keys that describe the document and don't hold indicators. */
const ABOUT =
  /^_?(?:meta(?:data)?|header|info|tags|labels|title|name|description|source|author|version|date|generated\w*|count|classification)$/i;
const CONTEXT = /^(?:malware\w{0,10}|famil(?:y|ies)|tags|labels|references?)$/i;
const MOST_ITEMS = 100;

/** What a JSON document says outside its records, before or after them. */
export interface Outline {
  tlp: Tlp | undefined;
  /** The document's own family, tags and references, under the keys that the document uses. */
  about: Record<string, unknown[]>;
}

export function isName(key: string): boolean {
  return key.includes('.') && normalise(key).kind !== 'rejected';
}

/** Whether the array at `path` holds records. An array inside another array holds only parts of a record. */
export function isItem(path: Path): boolean {
  return !path.some((key) => typeof key === 'number');
}

/** Returns the TLP of a record that holds only metadata. Such a record is a header, and marks the whole file. */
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
