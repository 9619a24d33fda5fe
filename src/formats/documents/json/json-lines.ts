import type { Entry } from '../../../core/entry.js';
import { linesOf } from '../../input/lines.js';
import type { RecordContext } from '../fields.js';
import type { Format, Sample } from '../../readers/format.js';
import { contentOf, isComment } from '../../lists/line-list.js';
import { eventEntries } from '../../readers/json/misp.js';
import { isRecord, recordEntries } from './records.js';
import { isStix, stixEntries } from './stix.js';
import { isObject, type JsonObject, objectsIn } from './values.js';

function parseObject(text: string): JsonObject | undefined {
  try {
    const value: unknown = text.startsWith('{') ? JSON.parse(text.replace(/,$/, '')) : undefined;
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

function entriesOf(value: JsonObject, line: number, context: RecordContext): Entry[] {
  if (isStix(value)) return [value, ...objectsIn(value.objects)].flatMap((object) => stixEntries(object, line));
  if (isObject(value.Event) && !('value' in value)) return eventEntries(value.Event, line);
  return 'to_ids' in value ? eventEntries({ Attribute: [value] }, line) : recordEntries(value, line, context);
}

/** A document that is one record and no list. With an array of objects in it, it may be a list that names its URL. */
function loneRecord(sample: Sample): JsonObject | undefined {
  const value = parseObject(sample.text.trim());
  if (value && isStix(value)) return value.type === 'indicator' ? value : undefined;
  const hasList = Object.entries(value ?? {}).some(
    ([key, part]) => Array.isArray(part) && !/tags|labels|ips|details/i.test(key),
  );
  return isRecord(value) && !hasList && !value.error && !value.message ? value : undefined;
}

/** One object on each line. A line that is not valid JSON costs only itself. */
export const jsonLines: Format = {
  name: 'jsonl',
  unit: 'line',

  detect(sample: Sample): boolean {
    const lines = contentOf(sample).slice(0, 20);
    const whole = lines.filter(parseObject).length;
    const isStream =
      lines.length > 1 && /^\{\s*"/.test(lines[0] ?? '') && !/[[{,]$/.test(lines[0] ?? '') && whole * 2 >= lines.length;
    return isStream || loneRecord(sample) !== undefined;
  },

  async *read(text: AsyncIterable<string>, sample: Sample, notes: Set<string>): AsyncGenerator<Entry[]> {
    const lone = loneRecord(sample);
    if (lone) return yield entriesOf(lone, 1, { notes, unit: 'line' });
    const context: RecordContext = { notes, unit: 'line' };
    for await (const { first, texts } of linesOf(text)) {
      yield texts.flatMap((raw, index): Entry[] => {
        const value = raw.trim();
        if (isComment(value)) return [];
        const object = parseObject(value);
        return object
          ? entriesOf(object, first + index, context)
          : [{ line: first + index, value, skip: 'not valid JSON' }];
      });
    }
  },
};
