import { parseDate } from '../../../core/dates.js';
import type { Entry } from '../../../core/entry.js';
import type { Tlp } from '../../../core/tlp.js';
import { strictest } from '../../../core/tlp.js';
import { contextFrom } from '../../context.js';
import type { Format } from '../../format.js';
import { mentions, runThrough } from '../../look-ahead.js';
import { marked } from '../../markings/fields.js';
import { type Notebook, note } from '../../notes.js';
import { kindAsReason } from '../kinds.js';
import { confidenceFrom, typeFromLabel } from '../labels.js';
import { announcesIndicators, callsInnocent } from '../report/marks.js';
import { withOwnVerdict } from './own-verdict.js';
import { records } from './records.js';
import { relayedIndicator } from './relayed.js';
import { INDICATOR_ID, StixSurvey, SURVEY_HINT } from './stix-survey.js';
import { isObject, isSet, type JsonObject, listOf, objectsIn, textOf } from './values.js';
import { type Path, walk } from './walk.js';

const OBSERVABLE = /^(?:domain-name|(?:x-opencti-)?hostname|url|ipv[46]-addr)$/;
const QUOTED = /'((?:[^'\\]|\\.)*)'/g;
const COMPARISON =
  /\b(domain-name|hostname|url|ipv[46]-addr|network-traffic)\s*:\s*([\w.[\]*]{1,60})\s*(?:==?|\sIN|\sISSUBSET)\s*('(?:[^'\\]|\\.)*'|\([^)]*\))/gi;

type Surveyed = Pick<StixSurvey, 'tlpOf' | 'familiesOf' | 'hasIndicators'>;

export function isStix(value: JsonObject): boolean {
  return typeof value.type === 'string' && textOf(value.id).startsWith(`${value.type}--`);
}

/** Adds an object, or a bundle and its objects, to the survey during the first pass. */
export function surveyStix(value: JsonObject, line: number, survey: StixSurvey): void {
  for (const object of [value, ...objectsIn(value.objects)]) survey.add(object, line);
}

/** The entries of an object, or of a bundle's objects. */
export function stixEntries(value: JsonObject, line: number, survey: Surveyed, notebook: Notebook): Entry[] {
  const objects = objectsIn(value.objects);
  const around = objects.length > 0 ? survey.tlpOf(value, line) : undefined;
  return [value, ...objects].flatMap((object) => {
    const own = OBSERVABLE.test(textOf(object.type))
      ? [observableEntry(object, line, survey.hasIndicators)]
      : indicatorEntries(object, line, notebook);
    const entries = own.map((entry) => withOwnVerdict(entry, object));
    if (entries.length === 0) return entries;
    const tlp = strictest(around, survey.tlpOf(object, line));
    if (!entries[0]?.skip) addContext(entries, object, tlp, survey);
    return marked(entries, tlp);
  });
}

function addContext(entries: Entry[], indicator: JsonObject, tlp: Tlp | undefined, survey: Surveyed): void {
  const relayed = relayedIndicator(indicator);
  const context = contextFrom(
    {
      families: [...(relayed?.families ?? []), ...survey.familiesOf(textOf(indicator.id), tlp)],
      tags: relayed?.tags ?? listOf(indicator.labels),
      references: objectsIn(indicator.external_references).map((reference) => textOf(reference.url)),
    },
    entries.map((entry) => entry.value),
  );
  if (context) for (const entry of entries) entry.context = context;
}

/**
 * An observable only says that a value was seen, and the value may be a victim's. In a file that has indicators,
 * observables are skipped. In a file with none they go to review, unless a label calls them threats.
 */
function observableEntry(object: JsonObject, line: number, hasIndicators: boolean): Entry {
  const value = textOf(object.value);
  if (hasIndicators) return { line, value, skip: 'an observable, not an indicator' };
  const labels = listOf(object.labels ?? object.x_opencti_labels);
  const type = typeFromLabel(labels.join(' '));
  const isMarked = (type !== undefined || labels.some(announcesIndicators)) && !labels.some(callsInnocent);
  return { line, value, type, doubt: isMarked ? undefined : `${value} (an observable, not an indicator)` };
}

function indicatorEntries(object: JsonObject, line: number, notebook: Notebook): Entry[] {
  const id = textOf(object.id);
  const pattern = textOf(object.pattern);
  if (textOf(object.type).toLowerCase() !== 'indicator')
    return id.startsWith('indicator--')
      ? [{ line, value: pattern, skip: 'the id of an indicator, but another type' }]
      : [];

  const relayed = relayedIndicator(object);
  const labels = relayed ? '' : `${textOf(object.indicator_types)} ${textOf(object.labels)}`;
  const { names, addresses } =
    (object.pattern_type ?? 'stix') === 'stix' ? valuesIn(pattern) : { names: [], addresses: [] };
  if (names.length + addresses.length === 0)
    return [
      {
        line,
        value: pattern,
        skip: whyUnread(pattern, textOf(object.pattern_type)),
      },
    ];

  // Versions may be a millisecond apart, which `parseDate` would round away.
  const modified = Date.parse(textOf(object.modified ?? object.created)) || 0;
  const isBenign = /\b(?:benign|false.positive)\b/.test(labels);
  // If a later version calls the indicator benign, the earlier version's claim is revoked.
  const revoked = isSet(object.revoked) || (isBenign && modified > Date.parse(textOf(object.created))) || undefined;
  if (isBenign && !revoked) return [{ line, value: pattern, skip: 'marked as innocent' }];

  const end = textOf(object.valid_until);
  const claim = {
    line,
    type: typeFromLabel(labels),
    confidence: confidenceFrom(textOf(object.confidence), true),
    firstSeen: parseDate(textOf(object.valid_from ?? object.created)),
    validUntil: parseDate(end),
    revoked,
    version: id ? { id, modified } : undefined,
    compromised: /\bcompromised\b/.test(labels),
    doubt: needsMore(pattern) ? `${pattern} (one of several conditions that must all hold)` : undefined,
    ...relayed?.claim,
  };
  if (end && !claim.validUntil) note(notebook, 'End dates', end, line, 'are unreadable, so those entries have no end');
  const together = names.length > 0 && /\sAND\s|resolves_to/.test(pattern.replace(QUOTED, ''));
  return together
    ? names.map((value) => ({ ...claim, value, addresses }))
    : [...names, ...addresses].map((value) => ({ ...claim, value }));
}

function whyUnread(pattern: string, language: string): string {
  const kind = /^\W*([\w-]+):/.exec(pattern)?.[1] ?? (language || 'unknown');
  return OBSERVABLE.test(kind) ? 'pattern that matches no exact value' : kindAsReason(kind);
}

/** Whether the pattern also requires a file, process or the like. The host alone may then be an innocent service. */
function needsMore(pattern: string): boolean {
  const bare = pattern.replace(QUOTED, '');
  return /\s(?:AND|FOLLOWEDBY)\s/.test(bare) && /\b(?:file|process|windows-registry-key|user-account):/.test(bare);
}

function valuesIn(pattern: string): { names: string[]; addresses: string[] } {
  const names: string[] = [];
  const addresses: string[] = [];
  for (const [, kind = '', path = '', operand = ''] of pattern.matchAll(COMPARISON)) {
    // If a pattern has both ends of a connection, the source is the infected machine and must not be listed.
    if (!path.endsWith('value') || (path.startsWith('src_ref') && pattern.includes('dst_ref.value'))) continue;
    for (const [, quoted = ''] of operand.matchAll(QUOTED)) {
      const value = quoted.replace(/\\(.)/g, '$1');
      (kind.startsWith('ip') || /^[\d./]+$|^[\da-f]*:[\da-f]*:/i.test(value) ? addresses : names).push(value);
    }
  }
  return { names, addresses };
}

function isListed(value: unknown, path: Path): value is JsonObject {
  return isObject(value) && path.length < 2 && typeof path[0] !== 'number' && path[0] !== 'granular_markings';
}

/** STIX 2.0 and 2.1: a bundle, a TAXII envelope or a bare array. */
export const stix: Format = {
  name: 'stix',
  unit: 'record',
  detect: (sample) =>
    records.detect(sample) && /"id"\s*:\s*"(?:bundle|indicator|domain-name|url|ipv[46]-addr)--/.test(sample.text),

  async *read(text, _sample, notes, reread): AsyncGenerator<Entry[]> {
    const notebook: Notebook = { notes, unit: 'record' };
    const survey = new StixSurvey(notebook, await mentions(reread, INDICATOR_ID));
    if (await mentions(reread, SURVEY_HINT)) {
      await runThrough(
        walk(await reread(), {
          item(value, path, line): Entry[] | undefined {
            if (!isListed(value, path)) return undefined;
            surveyStix(value, line, survey);
            return [];
          },
          close(value, isTop): Entry[] {
            if (isTop) survey.addTop(value);
            return [];
          },
        }),
      );
      survey.settle();
    }
    yield* walk(text, {
      item: (value, path, line) => (isListed(value, path) ? stixEntries(value, line, survey, notebook) : undefined),
    });
  },
};
