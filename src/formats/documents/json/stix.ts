import type { Entry } from '../../../core/entry.js';
import { parseDate } from '../dates.js';
import type { Format } from '../../readers/format.js';
import { confidenceFrom, typeFromLabel } from '../labels.js';
import { records } from './records.js';
import { isObject, type JsonObject, textOf } from './values.js';
import { walk } from './walk.js';

const QUOTED = /'((?:[^'\\]|\\.)*)'/g;
const COMPARISON =
  /\b(domain-name|hostname|url|ipv[46]-addr|network-traffic)\s*:\s*([\w.[\]*]{1,60})\s*(?:==?|\sIN)\s*('(?:[^'\\]|\\.)*'|\([^)]*\))/gi;

export function isStix(value: JsonObject): boolean {
  return typeof value.type === 'string' && textOf(value.id).startsWith(`${value.type}--`);
}

/** Only indicators claim anything. A bare observable may be a victim, and the other objects are context. */
export function stixEntries(object: JsonObject, line: number): Entry[] {
  if (/^(?:domain-name|url|ipv[46]-addr)$/.test(textOf(object.type))) {
    return [{ line, value: textOf(object.value), skip: 'an observable, not an indicator' }];
  }
  if (textOf(object.type).toLowerCase() !== 'indicator') return [];

  const pattern = textOf(object.pattern);
  const labels = `${textOf(object.indicator_types)} ${textOf(object.labels)}`;
  const { names, addresses } =
    (object.pattern_type ?? 'stix') === 'stix' ? valuesIn(pattern) : { names: [], addresses: [] };
  if (names.length + addresses.length === 0) return [{ line, value: pattern, skip: 'another kind of indicator' }];
  if (object.revoked === true || /\bbenign\b/.test(labels))
    return [{ line, value: pattern, skip: 'withdrawn by its source' }];

  const claim = {
    line,
    type: typeFromLabel(labels),
    confidence: confidenceFrom(textOf(object.confidence), true),
    firstSeen: parseDate(textOf(object.valid_from ?? object.created)),
    validUntil: parseDate(textOf(object.valid_until)),
    compromised: /\bcompromised\b/.test(labels),
  };
  const together = names.length > 0 && /\sAND\s|resolves_to/.test(pattern.replace(QUOTED, ''));
  return together
    ? names.map((value) => ({ ...claim, value, addresses }))
    : [...names, ...addresses].map((value) => ({ ...claim, value }));
}

function valuesIn(pattern: string): { names: string[]; addresses: string[] } {
  const names: string[] = [];
  const addresses: string[] = [];
  for (const [, kind = '', path = '', operand = ''] of pattern.matchAll(COMPARISON)) {
    if (!path.endsWith('value')) continue;
    for (const [, quoted = ''] of operand.matchAll(QUOTED)) {
      const value = quoted.replace(/\\(.)/g, '$1');
      (kind.startsWith('ip') || /^[\d./]+$|^[\da-f]*:[\da-f]*:/i.test(value) ? addresses : names).push(value);
    }
  }
  return { names, addresses };
}

/** STIX 2.0 and 2.1: a bundle, a TAXII envelope or a bare array. */
export const stix: Format = {
  name: 'stix',
  unit: 'record',
  detect: (sample) => records.detect(sample) && /"id"\s*:\s*"(?:bundle|indicator)--/.test(sample.text),
  read: (text) =>
    walk(text, {
      item: (value, path, line) =>
        isObject(value) && path.length < 2 && typeof path[0] !== 'number' ? stixEntries(value, line) : undefined,
    }),
};
