import { mergeContexts } from '../../core/context.js';
import type { Entry } from '../../core/entry.js';
import { Failure } from '../../core/failure.js';
import { DAY } from '../../core/time.js';
import { contextFrom } from '../../formats/context.js';
import { stixEntries } from '../../formats/documents/json/stix.js';
import { StixSurvey, surveyedPartOf } from '../../formats/documents/json/stix-survey.js';
import { type JsonObject, textOf } from '../../formats/documents/json/values.js';
import { marked } from '../../formats/markings/fields.js';
import type { Notebook } from '../../formats/notes.js';
import type { FetchedObject } from '../../store/fetched-objects.js';
import { Scratch } from '../../store/scratch.js';
import type { FeedObject } from '../../store/tables/sharing.js';
import type { Copy } from './copy.js';
import type { Protocol, Visit, Visited } from './protocol.js';
import { taxiiPages } from './taxii-pages.js';

/** TAXII doesn't announce deletions, so everything is fetched this often. Reefbell servers revoke instead of deleting. */
const WHOLE_EVERY = { reefbell: 7 * DAY, others: DAY };
/** Deletions are looked for only up to this many entries. A larger manifest would cost every pull too many requests. */
const MOST_COMPARED = 50_000;
const CONTEXT_TYPES = /^(?:marking-definition|report|grouping|malware)$/;

interface Position {
  after?: string;
  generation?: string | null;
  wholeAt: number;
}

function isContext({ type, relationship_type: relationship }: JsonObject): boolean {
  return CONTEXT_TYPES.test(textOf(type)) || relationship === 'indicates';
}

/** Puts each object into the copy, unless the copy already has a newer version. */
async function putLatest(
  copy: Copy,
  kind: FeedObject['kind'],
  objects: JsonObject[],
  contentOf: (object: JsonObject) => unknown,
): Promise<void> {
  const stored = await copy.storedVersions(
    kind,
    objects.map(({ id }) => textOf(id)),
  );
  for (const object of objects) {
    const id = textOf(object.id);
    const modified = Date.parse(textOf(object.modified ?? object.created)) || 0;
    if (!id || modified < Number(copy.fetched.versionOf({ kind, id }) ?? stored.get(id) ?? 0)) continue;
    copy.fetched.put({ kind, id, part: 0, version: `${modified}`, content: JSON.stringify(contentOf(object)) });
  }
}

/**
 * Fetches the new pages, and returns how many there were. Their indicators are parked in `waiting`, because the TLP
 * markings that apply to them may come on a later page.
 */
async function fetchPages(visit: Visit, position: Position, waiting: Scratch): Promise<number> {
  const { url, copy, requests, onProgress } = visit;
  let [count, fetched] = [0, 0];
  if (copy.isWhole) Object.assign(position, { after: undefined, wholeAt: requests.clock() });
  for await (const { objects, last, generation } of taxiiPages(url, position.after, requests)) {
    if (count === 0 && !copy.isWhole && generation !== position.generation) {
      copy.isWhole = true;
      return fetchPages(visit, position, waiting);
    }
    if (count === 0) position.generation = generation;
    position.after = last ?? position.after;
    await putLatest(copy, 'context', objects.filter(isContext), (object) => object);
    waiting.write(count++, JSON.stringify(objects.filter(({ type }) => type === 'indicator')));
    fetched += objects.length;
    onProgress?.('Fetching objects', fetched);
  }
  return count;
}

/** Whether the collection's manifest lacks an indicator that the copy has. A server need not offer a manifest. */
async function hasDeletions({ url, feed, copy, requests }: Visit): Promise<boolean> {
  if (feed.entries > MOST_COMPARED) return false;
  const missing = await copy.storedVersions('entries');
  let listed = 0;
  try {
    for await (const { objects } of taxiiPages(url, undefined, requests, 'manifest')) {
      for (const { id } of objects) missing.delete(textOf(id));
      listed += objects.length;
      if (missing.size === 0 || listed > 4 * MOST_COMPARED) return false;
    }
  } catch (error) {
    if (error instanceof Failure) return false;
    throw error;
  }
  return true;
}

/** Adds markings and families to a stored indicator, since its report or relationship may come in a later pull. */
function withLaterContext(object: FetchedObject, survey: StixSurvey, copy: Copy): Entry[] {
  const { id } = object;
  const entries = marked(JSON.parse(object.content), survey.inheritedBy(id));
  for (const entry of entries) {
    const families = survey.familiesOf(id, entry.tlp);
    if (families.length > 0) entry.context = mergeContexts([entry.context, contextFrom({ families }, [])]);
  }
  if (survey.inheritedBy(id) === 'red') copy.fetched.put({ ...object, content: JSON.stringify(entries) });
  return entries;
}

/** A TAXII 2.1 collection, from which each pull asks for what was added since the last. */
export const taxiiCollection: Protocol = {
  format: 'stix',
  isAt: (path) => /\/collections\/(?:[0-9a-f-]{36}|[^/]+(?=\/))(?:\/objects)?\/?$/i.test(path),

  async fetchChanges(visit: Visit): Promise<Visited> {
    const { feed, copy, requests, notes } = visit;
    const position: Position = feed.position ? JSON.parse(feed.position) : { wholeAt: 0 };
    const isReefbell = Boolean(position.generation);
    const isDue = Math.abs(requests.clock() - position.wholeAt) >= WHOLE_EVERY[isReefbell ? 'reefbell' : 'others'];
    copy.isWhole ||= !position.after || isDue;
    const notebook: Notebook = { notes, unit: 'record' };
    const survey = new StixSurvey(notebook);
    let waiting = new Scratch();
    try {
      let count = await fetchPages(visit, position, waiting);
      if (!copy.isWhole && !isReefbell && (await hasDeletions(visit))) {
        copy.isWhole = true;
        waiting.close();
        waiting = new Scratch();
        count = await fetchPages(visit, position, waiting);
      }
      for await (const page of copy.objects('context'))
        for (const { content } of page) survey.add(JSON.parse(content), 1);
      survey.settle();
      // Families aren't stored with the entries, because a relationship may be revoked or marked later.
      // `withLaterContext` adds them at each pull.
      const markings = { tlpOf: survey.tlpOf.bind(survey), familiesOf: () => [], hasIndicators: true };
      let line = 0;
      for (let page = 0; page < count; page++)
        await putLatest(copy, 'entries', JSON.parse(waiting.read(page)), (object) =>
          stixEntries(object, ++line, markings, notebook),
        );
    } finally {
      waiting.close();
    }
    return {
      record: { position: JSON.stringify(position) },
      entriesOf: (object) => withLaterContext(object, survey, copy),
      keptOfContext: (content) => JSON.stringify(surveyedPartOf(JSON.parse(content), survey)),
    };
  },
};
