import type { Entry } from '../../../core/entry.js';
import type { ThreatType } from '../../../core/threat.js';
import { parseDate } from '../../documents/dates.js';
import type { Format } from '../format.js';
import { typeFromLabel } from '../../documents/labels.js';
import { records } from '../../documents/json/records.js';
import { isObject, type JsonObject, objectsIn, textOf } from '../../documents/json/values.js';
import { walk } from '../../documents/json/walk.js';

const NAME_TYPES = /^(?:domain|hostname|url)(?:\|(?:ip|port))?$/;
const ADDRESS_TYPES = /^ip-(?:src|dst)(?:\|port)?$/;
const FALSE_POSITIVE = /^false[ _-]positive(?::confirmed="true"|:risk="high")?$/i;
/** An event's tags come after its attributes, which wait for them. A larger event goes without. */
const MOST_WAITING = 100_000;

function tagsOf(owner: JsonObject): string[] {
  return objectsIn(owner.Tag).map((tag) => textOf(tag.name));
}

function taggedType(owner: JsonObject): ThreatType | undefined {
  return typeFromLabel(
    tagsOf(owner)
      // One step of an attack, such as "Exfiltration Over C2 Channel", is not its type.
      .filter((tag) => !tag.includes('attack-pattern'))
      .join(' '),
  );
}

function attributeEntry(attribute: JsonObject, line: number): Entry {
  const kind = textOf(attribute.type);
  const whole = textOf(attribute.value);
  const [value = '', second = ''] = kind.includes('|') ? whole.split('|') : [whole];
  if (!NAME_TYPES.test(kind) && !ADDRESS_TYPES.test(kind))
    return { line, value: whole, skip: 'another kind of indicator' };
  if (/^(?:true|1)$/.test(textOf(attribute.deleted))) return { line, value, skip: 'withdrawn by its source' };
  if (/^(?:false|0)$/.test(textOf(attribute.to_ids))) return { line, value, skip: 'not meant for detection (to_ids)' };
  if (tagsOf(attribute).some((tag) => FALSE_POSITIVE.test(tag))) return { line, value, skip: 'marked as innocent' };
  return {
    line,
    value,
    type: taggedType(attribute),
    firstSeen: parseDate(textOf(attribute.first_seen) || textOf(attribute.timestamp)),
    addresses: kind === 'domain|ip' ? [second] : [],
  };
}

/** An object's addresses belong to its names. */
function objectEntries(object: JsonObject, line: number): Entry[] {
  if (/^(?:true|1)$/.test(textOf(object.deleted))) return [];
  const attributes = objectsIn(object.Attribute).map((attribute) => ({
    isAddress: ADDRESS_TYPES.test(textOf(attribute.type)),
    entry: attributeEntry(attribute, line),
  }));
  const addresses = attributes
    .filter(({ isAddress, entry }) => isAddress && !entry.skip)
    .map(({ entry }) => entry.value);
  return attributes.map(({ isAddress, entry }) =>
    isAddress ? entry : { ...entry, addresses: [...(entry.addresses ?? []), ...addresses] },
  );
}

function withEventType(entries: Entry[], event: JsonObject): Entry[] {
  const type = taggedType(event);
  return type ? entries.map((entry) => ({ ...entry, type: entry.type ?? type })) : entries;
}

export function eventEntries(event: JsonObject, line: number): Entry[] {
  const attributes = objectsIn(event.Attribute).map((attribute) => attributeEntry(attribute, line));
  return withEventType(
    [...attributes, ...objectsIn(event.Object).flatMap((object) => objectEntries(object, line))],
    event,
  );
}

/** MISP events, bare or wrapped in `response`, and attribute searches. */
export const misp: Format = {
  name: 'misp',
  unit: 'record',
  detect: (sample) => records.detect(sample) && /"Event"\s*:\s*\{|"Attribute"\s*:\s*\[/.test(sample.text),

  read(text: AsyncIterable<string>): AsyncIterable<Entry[]> {
    const waiting: Entry[] = [];
    const release = (event: JsonObject): Entry[] => withEventType(waiting.splice(0), event);
    // An attribute can carry a stub of its event, which has no say over the others.
    const isEvent = (value: JsonObject): boolean => Array.isArray(value.Attribute) || Array.isArray(value.Object);

    return walk(text, {
      item(value, path, line): Entry[] | undefined {
        if (!isObject(value)) return undefined;
        const section = path.findIndex((key) => key === 'Attribute' || key === 'Object');
        if (section < 0)
          return path.length < 2 && path[0] !== 'Tag' ? (isEvent(value) ? release(value) : []) : undefined;
        if (section < path.length - 1) return undefined;
        waiting.push(...(path[section] === 'Object' ? objectEntries(value, line) : [attributeEntry(value, line)]));
        return waiting.length > MOST_WAITING ? release({}) : [];
      },
      close: (value, isTop) => (isTop || isEvent(value) ? release(value) : []),
    });
  },
};
