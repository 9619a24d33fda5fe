import { parseDate } from '../../../core/dates.js';
import type { Entry } from '../../../core/entry.js';
import { EXTENSION } from '../../../core/sharing.js';
// Finds a source's own verdict in the fields that it has added to a JSON object, whatever it calls them.
import type { Role } from '../roles.js';
import { applyVerdict, scaleOf, sourceVerdict } from '../source-verdict.js';
import { layoutOfKeys } from './key-layout.js';
import { isObject, type JsonObject, textOf } from './values.js';

/** The keys of objects, or arrays of objects, that hold more of a verdict. */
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

/** For a STIX object or a MISP attribute. Both standards rate from 0 to 100. */
export function withOwnVerdict(entry: Entry, object: JsonObject): Entry {
  return apply(entry, [...fieldsOf(object), ...fieldsInside(object)], 100);
}

/** For a record whose own keys have been read as a table's columns. */
export function withNestedVerdict(entry: Entry, record: JsonObject, scale: number = 100): Entry {
  return apply(entry, fieldsInside(record), scale);
}

/** The top of the scale that the scores in the start of a JSON file are on. */
export function scaleIn(text: string): number {
  const scores = [...text.matchAll(/(?:score|risk|certainty|probability|likelihood)"\s*:\s*"?([\d.]+)/gi)];
  return scores.length > 0 ? scaleOf(scores.map(([, score = '']) => score)) : 100;
}
