import { parseDate } from '../../../core/dates.js';
import type { Entry } from '../../../core/entry.js';
import { EXTENSION } from '../../../core/sharing.js';
// Finds a source's own verdict, such as a score or an "expired" flag, in non-standard fields of a JSON object.
import type { Role } from '../roles.js';
import { applyVerdict, scaleOf, sourceVerdict } from '../source-verdict.js';
import { layoutOfKeys } from './key-layout.js';
import { isObject, type JsonObject, textOf } from './values.js';

/** Matches the keys of nested objects, or arrays of objects, that may hold verdict fields. */
const HOLDS_VERDICT = /^extensions$|^extension-definition--|verdict|scor|decay|lifecycle|validity|^analysis$/i;
/** The fields of STIX and MISP that their own readers handle, or that only look like a verdict. */
const STANDARD = /^(?:revoked|deleted|to_ids|confidence|valid_until|type|labels|category)$/;
const MAY_BE_VERDICT =
  /^x_|scor|detect|decay|expir|activ|valid|status|state|verdict|aged|stale|deprecat|retire|positive|malicious|benign|result/i;

type Field = [key: string, value: string];

function fieldsInside(object: JsonObject, depth: number = 0): Field[] {
  return Object.keys(object)
    .filter((key) => depth < 2 && key !== EXTENSION && HOLDS_VERDICT.test(key))
    .flatMap((key) => [object[key]].flat().filter(isObject))
    .flatMap((inner) => [...fieldsOf(inner), ...fieldsInside(inner, depth + 1)]);
}

function fieldsOf(object: JsonObject): Field[] {
  return Object.keys(object).flatMap((key): Field[] =>
    MAY_BE_VERDICT.test(key) && !STANDARD.test(key) && textOf(object[key]) ? [[key, textOf(object[key])]] : [],
  );
}

function apply(entry: Entry, fields: readonly Field[], scale: number): Entry {
  if (fields.length === 0 || entry.skip) return entry;
  const layout = layoutOfKeys(fields.map(([key]) => key));
  const all = (role: Role): string[] => fields.filter(([key]) => layout[role].includes(key)).map(([, value]) => value);
  for (const end of all('validUntil').map((text) => parseDate(text)))
    if (end) entry.validUntil = Math.min(end, entry.validUntil ?? end);
  return applyVerdict(entry, sourceVerdict(all, all('verdict'), scale));
}

/** Applies the verdict fields of a STIX object or a MISP attribute to its entry. Both standards score from 0 to 100. */
export function withOwnVerdict(entry: Entry, object: JsonObject): Entry {
  return apply(entry, [...fieldsOf(object), ...fieldsInside(object)], 100);
}

/** Applies only the verdict fields in nested objects, because the record's top-level keys have been read already. */
export function withNestedVerdict(entry: Entry, record: JsonObject, scale: number = 100): Entry {
  return apply(entry, fieldsInside(record), scale);
}

/** Guesses the highest possible score (1, 10 or 100) from the scores at the start of a JSON file. */
export function scaleIn(text: string): number {
  const scores = [...text.matchAll(/(?:score|risk|certainty|probability|likelihood)"\s*:\s*"?([\d.]+)/gi)];
  return scores.length > 0 ? scaleOf(scores.map(([, score = '']) => score)) : 100;
}
