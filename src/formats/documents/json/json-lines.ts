import type { Entry } from '../../../core/entry.js';
import { strictest, type Tlp } from '../../../core/tlp.js';
import type { Format, Reread, Sample } from '../../format.js';
import { linesOf } from '../../input/lines.js';
import { contentOf, isComment } from '../../lists/line-list.js';
import { mentions } from '../../look-ahead.js';
import { marked, tlpOfJson } from '../../markings/fields.js';
import type { RecordContext } from '../fields.js';
import { eventEntries } from './misp-event.js';
import { tlpOfHeader } from './outline.js';
import { scaleIn } from './own-verdict.js';
import { isRecord, recordEntries } from './records.js';
import { isStix, stixEntries, surveyStix } from './stix.js';
import { INDICATOR_ID, StixSurvey, SURVEY_HINT } from './stix-survey.js';
import { isObject, type JsonObject } from './values.js';

function parseObject(text: string): JsonObject | undefined {
  try {
    const value: unknown = text.startsWith('{') ? JSON.parse(text.replace(/,$/, '')) : undefined;
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

function entriesOf(value: JsonObject, line: number, context: RecordContext, survey: StixSurvey): Entry[] {
  if (isStix(value)) return stixEntries(value, line, survey, context);
  if (isObject(value.Event) && !('value' in value)) {
    const beside = tlpOfJson(value, line, context, (key) => key === 'Event');
    return marked(eventEntries(value.Event, line, context), beside);
  }
  const isAttribute = 'to_ids' in value || isObject(value.Event);
  return isAttribute ? eventEntries({ Attribute: [value] }, line, context) : recordEntries(value, line, context);
}

/** Adds the file's STIX objects to the survey. Returns the TLP marking of any line that is a header for the file. */
async function firstPass(reread: Reread, context: RecordContext, survey: StixSurvey): Promise<Tlp | undefined> {
  if (!(await mentions(reread, SURVEY_HINT))) return undefined;
  let tlp: Tlp | undefined;
  for await (const { first, texts } of linesOf(await reread())) {
    for (const [index, raw] of texts.entries()) {
      const object = parseObject(raw.trim());
      if (object && isStix(object)) surveyStix(object, first + index, survey);
      else if (object) tlp = strictest(tlp, tlpOfHeader(object, first + index, context));
    }
  }
  survey.settle();
  return tlp;
}

/**
 * Returns the record if the whole document is a single one. An object that holds an array may instead be a list with
 * its own download URL, so it doesn't count, unless the array holds tags or the like.
 */
function loneRecord(sample: Sample): JsonObject | undefined {
  const value = parseObject(sample.text.trim());
  if (value && isStix(value)) return value.type === 'indicator' ? value : undefined;
  const hasList = Object.entries(value ?? {}).some(
    ([key, part]) => Array.isArray(part) && !/tags|labels|ips|details/i.test(key),
  );
  return isRecord(value) && !hasList && !value.error && !value.message ? value : undefined;
}

/** One JSON object on each line. A line that is not valid JSON is skipped, and the other lines are still read. */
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

  async *read(
    text: AsyncIterable<string>,
    sample: Sample,
    notes: Set<string>,
    reread: Reread,
  ): AsyncGenerator<Entry[]> {
    const context: RecordContext = { notes, unit: 'line', scale: scaleIn(sample.text), isList: sample.isList };
    const survey = new StixSurvey(context, await mentions(reread, INDICATOR_ID));
    const lone = loneRecord(sample);
    if (lone) return yield entriesOf(lone, 1, context, survey);
    const tlp = await firstPass(reread, context, survey);
    for await (const { first, texts } of linesOf(text)) {
      const entries = texts.flatMap((raw, index): Entry[] => {
        const value = raw.trim();
        if (isComment(value)) return [];
        const object = parseObject(value);
        return object
          ? entriesOf(object, first + index, context, survey)
          : [{ line: first + index, value, skip: 'not valid JSON' }];
      });
      yield marked(entries, tlp);
    }
  },
};
