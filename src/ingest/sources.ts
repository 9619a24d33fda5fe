import { AUDIENCES, type Audience } from '../core/audience.js';
import { distinct } from '../core/collections.js';
import { Failure } from '../core/failure.js';
import { giveWay, pages } from '../core/pages.js';
import type { Oversight } from '../core/progress.js';
import { excerpt } from '../core/text.js';
import { candidatesAfter, deleteCandidates } from '../store/candidates.js';
import { endChecklistIfDone } from '../store/checklist.js';
import { type EvidenceKey, evidenceOfSource, subjectsById } from '../store/evidence.js';
import { dropSomeObjects } from '../store/feed-objects.js';
import { deleteFeed } from '../store/feeds.js';
import { linksOfSource } from '../store/links.js';
import { dropNetworksOf } from '../store/networks.js';
import { findSensor, updateSensor } from '../store/sensors.js';
import {
  deleteSource,
  findSource,
  saveSource,
  sourceById,
  unsettledSources,
  unsettleSource,
  updateSource,
} from '../store/sources.js';
import { bumpVersion } from '../store/state.js';
import type { Link, Source } from '../store/tables/threats.js';
import { uncountBlocks } from './blocks.js';
import type { Ingest } from './ingest.js';
import { changed, judge, judgeWithout } from './judge.js';
import { recountLinks, removeLinks } from './links.js';
import { owning } from './own-work.js';
import { feedList, protect } from './protect.js';
import { guardSignature } from './sweep.js';
import { JOB_BATCH_SIZE, type Transaction } from './transaction.js';
import { noteMatches } from './watches/matches.js';

type NewSource = Pick<Source, 'name' | 'kind'> &
  Partial<Pick<Source, 'owner' | 'feedConfidence' | 'standing' | 'publicName' | 'restricted' | 'audience'>>;

/** Creates a source. By default the source is public, has the operator's trust, and counts as independent of others. */
export async function createSource({ session, state, now }: Transaction, fields: NewSource): Promise<Source> {
  const id = ++state.lastSourceId;
  // A store without a source has no verdicts, so there is nothing to check against the guard yet.
  if (id === 1) state.sweptGuard = guardSignature(state);
  const defaults = { owner: `source:${id}`, standing: 'operator', publicName: 'operator', restricted: 0 } as const;
  const audience = fields.restricted ? 'internal' : (fields.audience ?? 'public');
  const source: Source = { id, ...defaults, marked: 0, unsettled: 0, createdAt: now, ...fields, audience };
  await saveSource(session, source);
  return source;
}

/** Finds or creates the source for an import. An import can make a public source internal, but never the reverse. */
export async function importSource(transaction: Transaction, name: string, audience?: Audience): Promise<Source> {
  const source = await findSource(transaction.session, name);
  if (!source) return createSource(transaction, { name, kind: 'import', audience });
  if (source.kind !== 'import') {
    throw new Failure(`The name "${excerpt(name)}" belongs to a ${source.kind}; choose another with --source.`);
  }
  if (source.standing === 'withdrawn') {
    throw new Failure(`The source "${excerpt(name)}" is being removed; let "reefbell sources remove" finish first.`);
  }
  if (!audience || audience === source.audience) return source;
  if (audience === 'public') {
    const remedy = 'choose another name with --source, or publish all of it with "reefbell sources set"';
    throw new Failure(`The source "${excerpt(name)}" is internal; ${remedy}.`);
  }
  await unsettleSource(transaction.session, source.id, { audience });
  return { ...source, audience };
}

export interface Withdrawn {
  evidence: number;
  retracted: number;
}

function subjectPages(
  { store }: Ingest,
  source: Source,
  signal: AbortSignal | undefined,
): AsyncIterable<EvidenceKey[]> {
  return pages((last?: EvidenceKey) => evidenceOfSource(store, source.id, last, JOB_BATCH_SIZE), signal);
}

/** Forgets what was read from a TAXII collection or a MISP feed. */
export async function dropObjects({ store }: Ingest, sourceId: number, signal: AbortSignal | undefined): Promise<void> {
  while (await store.write((session) => dropSomeObjects(session, sourceId, JOB_BATCH_SIZE))) await giveWay(signal);
}

/**
 * Removes all of a source's evidence. The evidence stops counting at once, and the server finishes an interrupted
 * removal.
 */
export function withdrawSource(ingest: Ingest, source: Source, oversight: Oversight = {}): Promise<Withdrawn> {
  return owning(ingest, `source ${source.id}`, oversight.signal, () => withdraw(ingest, source, oversight));
}

async function withdraw(ingest: Ingest, source: Source, { signal, onProgress }: Oversight = {}): Promise<Withdrawn> {
  const { store, transactions } = ingest;
  const withdrawn: Withdrawn = { evidence: 0, retracted: 0 };
  await transactions.run(async (transaction) => {
    const { session } = transaction;
    await unsettleSource(session, source.id, { standing: 'withdrawn' });
    await endChecklistIfDone(session);
    await deleteFeed(session, source.id);
    await dropNetworksOf(session, source.id);
    const sensor = await findSensor(session, 'sourceId', source.id);
    if (sensor) {
      await updateSensor(session, sensor.id, { status: 'revoked' });
      await bumpVersion(session, 'accessVersion');
    }
  });
  if (source.kind === 'feed') await protect(ingest, feedList(source.name), [], 'replace', { signal, onProgress });

  for await (const page of subjectPages(ingest, source, signal)) {
    const ids = distinct(page.map(({ subjectId }) => subjectId));
    const judgements = await transactions.run((transaction) =>
      judgeWithout(transaction, ids, (item) => item.sourceId === source.id, 'withdrawal'),
    );
    withdrawn.evidence += ids.length;
    withdrawn.retracted += changed(judgements, 'removed').length;
    onProgress?.('Withdrawing', withdrawn.evidence);
  }
  while (await transactions.run((transaction) => removeSomeLinks(transaction, source))) await giveWay(signal);
  for await (const page of pages(() => candidatesAfter(store, '', JOB_BATCH_SIZE, source.id), signal))
    await store.write((session) =>
      deleteCandidates(
        session,
        page.map(({ domain }) => domain),
        { sourceId: source.id },
      ),
    );
  await uncountAll(ingest, source, AUDIENCES, signal);
  if (source.kind === 'feed') await dropObjects(ingest, source.id, signal);
  await transactions.run(({ session }) => deleteSource(session, source.id));
  return withdrawn;
}

/**
 * Removes one batch of a source's links between names and addresses, and returns whether the batch had any. The links
 * are read in the same transaction, because a new listing changes their times.
 */
async function removeSomeLinks(transaction: Transaction, { id }: Source): Promise<boolean> {
  const links = await linksOfSource(transaction.session, id, undefined, JOB_BATCH_SIZE);
  await removeLinks(transaction, links);
  return links.length > 0;
}

async function uncountAll(
  { transactions }: Ingest,
  { id }: Source,
  audiences: readonly Audience[],
  signal?: AbortSignal,
): Promise<void> {
  while (await transactions.run((transaction) => uncountBlocks(transaction, id, audiences))) await giveWay(signal);
}

/** Finishes a change of a source's standing or audience, if one is unfinished, by judging again all that it has said. */
export async function settleSource(ingest: Ingest, id: number, oversight: Oversight = {}): Promise<void> {
  if ((await sourceById(ingest.store, id))?.unsettled)
    await owning(ingest, `source ${id}`, oversight.signal, () => settle(ingest, id, oversight));
}

async function settle(ingest: Ingest, id: number, { signal, onProgress }: Oversight = {}): Promise<void> {
  const { store, transactions } = ingest;
  const source = await sourceById(store, id);
  if (!source?.unsettled) return;
  if (source.standing === 'withdrawn') return void (await withdraw(ingest, source, { signal, onProgress }));

  let done = 0;
  for await (const page of subjectPages(ingest, source, signal)) {
    await transactions.run(async (transaction) => {
      const subjects = await subjectsById(
        transaction.session,
        page.map(({ subjectId }) => subjectId),
      );
      await judge(transaction, subjects, 'time');
      await noteMatches(
        transaction.session,
        subjects.map(({ name }) => name),
        transaction.now,
      );
    });
    done += page.length;
    onProgress?.(`Judging the evidence of ${excerpt(source.name)}`, done);
  }
  for await (const page of pages((last?: Link) => linksOfSource(store, id, last, JOB_BATCH_SIZE), signal))
    await transactions.run((transaction) => recountLinks(transaction, id, distinct(page.map(({ domain }) => domain))));
  // The source's audience may have changed, in which case more watches can now see its candidates.
  for await (const page of pages(
    (last?: { domain: string }) => candidatesAfter(store, last?.domain ?? '', JOB_BATCH_SIZE, id),
    signal,
  ))
    await store.write((session) =>
      noteMatches(
        session,
        page.map(({ domain }) => domain),
        ingest.clock(),
      ),
    );
  if (source.audience === 'internal') await uncountAll(ingest, source, ['public'], signal);
  await store.write(async (session) => {
    const isUnchanged = (await sourceById(session, id))?.unsettled === source.unsettled;
    if (isUnchanged) await updateSource(session, id, { unsettled: 0 });
  });
}

export async function settleSources(ingest: Ingest, oversight: Oversight): Promise<void> {
  for (const { id } of await unsettledSources(ingest.store)) await settleSource(ingest, id, oversight);
}
