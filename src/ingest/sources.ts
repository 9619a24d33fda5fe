import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Evidence } from '../core/evidence.js';
import { Failure } from '../core/failure.js';
import type { Oversight } from '../core/progress.js';
import { excerpt } from '../core/text.js';
import { deleteEvidence, evidenceOfSource } from '../store/evidence.js';
import { deleteFeed } from '../store/feeds.js';
import { deleteList } from '../store/guard-rules.js';
import { linksOfSource } from '../store/links.js';
import { findSensor, updateSensor } from '../store/sensors.js';
import { deleteSource, findSource, sourceById, updateSource } from '../store/sources.js';
import { bumpAccessVersion } from '../store/state.js';
import type { Source } from '../store/tables.js';
import { uncountBlocks } from './blocks.js';
import { changed, judgeAgain } from './judge.js';
import { CHORE_SIZE, type Ledger, type Step } from './transaction.js';
import { removeLinks } from './links.js';
import { pages } from './pages.js';
import { feedList } from './protect.js';
import { guardSignature } from './sweep.js';

type NewSource = Pick<Source, 'name' | 'kind'> &
  Partial<Pick<Source, 'owner' | 'standing' | 'publicName' | 'restricted'>>;

/** Unless told otherwise, a source is the operator's, and its own owner. */
export async function createSource({ session, state, now }: Step, fields: NewSource): Promise<Source> {
  const id = ++state.lastSourceId;
  // Before the first source there is no verdict, so none that a sweep would have to look at.
  if (id === 1) state.sweptGuard = guardSignature(state);
  const defaults = { owner: `source:${id}`, standing: 'operator', publicName: 'operator', restricted: 0 } as const;
  const source: Source = { id, ...defaults, unsettled: 0, createdAt: now, ...fields };
  await session.upsert('sources', [source]);
  return source;
}

/** The source that an import of this name adds to. */
export async function importSource(step: Step, name: string): Promise<Source> {
  const source = await findSource(step.session, name);
  if (!source) return createSource(step, { name, kind: 'import' });
  if (source.kind !== 'import') {
    throw new Failure(`The name "${excerpt(name)}" belongs to a ${source.kind}; choose another with --source.`);
  }
  if (source.standing === 'withdrawn') {
    throw new Failure(`The source "${excerpt(name)}" is being removed; let "reefbell sources remove" finish first.`);
  }
  return source;
}

export interface Withdrawn {
  evidence: number;
  retracted: number;
}

/** Takes back all that a source said. It stops counting at once; if this is cut short, the server finishes it. */
export async function withdrawSource(
  ledger: Ledger,
  source: Source,
  { signal, onProgress }: Oversight = {},
): Promise<Withdrawn> {
  const { store } = ledger;
  const withdrawn: Withdrawn = { evidence: 0, retracted: 0 };
  await ledger.write(async (step) => {
    await updateSource(step.session, source.id, { standing: 'withdrawn', unsettled: 1 });
    await deleteFeed(step.session, source.id);
    const sensor = await findSensor(step.session, 'sourceId', source.id);
    if (sensor) {
      await updateSensor(step.session, sensor.id, { status: 'revoked' });
      await bumpAccessVersion(step.session);
    }
    if (source.kind === 'feed' && (await deleteList(step.session, feedList(source.name))) > 0)
      await ledger.reloadGuard(step);
  });

  for await (const page of pages((last?: Evidence) => evidenceOfSource(store, source.id, last, CHORE_SIZE), signal)) {
    const subjects = page.map((evidence) => evidence.subject);
    const judgements = await ledger.write(async (step) => {
      await deleteEvidence(step.session, source.id, subjects);
      return judgeAgain(step, subjects, 'retracted');
    });
    withdrawn.evidence += subjects.length;
    onProgress?.('Withdrawing', withdrawn.evidence);
    withdrawn.retracted += changed(judgements, 'removed').length;
  }
  for await (const page of pages(() => linksOfSource(store, source.id, CHORE_SIZE), signal)) {
    await ledger.write((step) => removeLinks(step, page));
  }
  while (await ledger.write((step) => uncountBlocks(step, source.id))) await nextTurn(undefined, { signal });
  await ledger.write(({ session }) => deleteSource(session, source.id));
  return withdrawn;
}

/** Finishes a change of standing: a withdrawal, or judging again all that an approved source has said. */
export async function settleSource(ledger: Ledger, source: Source, signal?: AbortSignal): Promise<void> {
  if (source.standing === 'withdrawn') return void (await withdrawSource(ledger, source, { signal }));
  for await (const page of pages(
    (last?: Evidence) => evidenceOfSource(ledger.store, source.id, last, CHORE_SIZE),
    signal,
  )) {
    await ledger.write((step) =>
      judgeAgain(
        step,
        page.map((evidence) => evidence.subject),
        'expired',
      ),
    );
  }
  await ledger.write(async ({ session }) => {
    const stillSo = (await sourceById(session, source.id))?.standing === source.standing;
    if (stillSo) await updateSource(session, source.id, { unsettled: 0 });
  });
}
