import { ownEntriesAt } from '../store/profiles.js';

// A clock that is wrongly set a year ahead looks just like a service that was stopped for a year. Names must expire at
// once in both cases, but a wrong clock must not destroy data. So the store keeps a "certain time", which advances only
// while a server runs. Anything that expires after the certain time is set aside, and is restored if the clock goes
// back.

import { groupBy } from '../core/collections.js';
import type { Evidence } from '../core/evidence.js';
import { pages } from '../core/pages.js';
import { MINUTE } from '../core/time.js';
import { EvidenceWriter } from '../ingest/evidence-writer.js';
import type { Ingest } from '../ingest/ingest.js';
import type { Transaction } from '../ingest/transaction.js';
import { JOB_BATCH_SIZE } from '../ingest/transaction.js';
import { allow } from '../operations/allow.js';
import { updateFeed } from '../store/feeds.js';
import { allowRuleFor } from '../store/guard-rules.js';
import { deleteLapsed, lapsedEndingAfter } from '../store/lapsed.js';
import { findProfile, takePlace } from '../store/profiles.js';
import { sourceById } from '../store/sources.js';
import { readState, updateState } from '../store/state.js';
import type { Session } from '../store/store.js';
import type { ProfileEntry } from '../store/tables/profiles.js';
import type { Lapsed } from '../store/tables/state.js';
import type { StoredRule } from '../store/tables/threats.js';

/** After downtime, the certain time advances this many times as fast as real time, until it reaches the clock. */
const CATCH_UP = 4;
/** The certain time may run this far ahead of the clock, so that nothing is set aside between two of its updates. */
const LEAD: number = 5 * MINUTE;

/** Advances the certain time. `ran` is how long the server has run, by a timer that ignores changes of the clock. */
export function noteRunningTime({ store, clock }: Ingest, ran: number): Promise<void> {
  return store.write(async (session) => {
    const { certainUntil } = await readState(session);
    await updateState(session, { certainUntil: Math.floor(Math.min(clock() + LEAD, certainUntil + CATCH_UP * ran)) });
  });
}

/** Returns the time that has certainly been reached. Data that expired before this time may be deleted for good. */
export async function certainTime({ store, clock }: Ingest): Promise<number> {
  return Math.min(clock(), (await readState(store)).certainUntil);
}

export async function isRevivalDue({ store, clock }: Ingest): Promise<boolean> {
  return (await lapsedEndingAfter(store, clock(), 1)).length > 0;
}

/** Restores the evidence, allows and profile entries that were set aside, and that the clock now shows as unexpired. */
export async function revive(ingest: Ingest, signal?: AbortSignal): Promise<void> {
  const { store, clock, transactions } = ingest;
  for await (const page of pages(() => lapsedEndingAfter(store, clock(), JOB_BATCH_SIZE), signal)) {
    const ofKind = <Row>(wanted: Lapsed['kind']): Row[] =>
      page.filter(({ kind }) => kind === wanted).map(({ content }) => JSON.parse(content));
    for (const { value, expiresAt, note } of ofKind<StoredRule>('allow'))
      if (!(await allowRuleFor(store, value)))
        await allow(ingest, value, { until: expiresAt, note: note ?? '', signal });
    for (const entry of ofKind<ProfileEntry>('entry'))
      await store.write((session) => reviveEntry(session, entry, clock()));
    await transactions.run(async (transaction) => {
      await reviveEvidence(transaction, ofKind('evidence'));
      await deleteLapsed(transaction.session, page);
    });
  }
}

async function reviveEvidence(transaction: Transaction, evidence: readonly Evidence[]): Promise<void> {
  for (const [sourceId, items] of groupBy(evidence, (item) => item.sourceId)) {
    const source = await sourceById(transaction.session, sourceId);
    if (!source || source.standing === 'withdrawn') continue;
    const { owner, feedConfidence, standing, audience } = source;
    const writer = await EvidenceWriter.open(transaction, source, items);
    // Evidence isn't restored if its source has given newer evidence since. An unchanged feed entry that carries the
    // feed's own date doesn't count as newer.
    const isReplaced = (old: Evidence, item: Evidence): boolean =>
      item.sourceId === sourceId && !(item.details?.isDated && item.fingerprint === old.fingerprint);
    const lost = items.filter((old) => !writer.about(old.subject).some((item) => isReplaced(old, item)));
    for (const item of lost) writer.put({ ...item, owner, feedConfidence, standing, audience });
    await writer.save();
    // If the source is a feed, it may have dropped some of these entries meanwhile, so its next pull compares them all.
    await updateFeed(transaction.session, sourceId, { digest: null, etag: null, lastModified: null });
  }
}

async function reviveEntry(session: Session, entry: ProfileEntry, now: number): Promise<void> {
  const profile = await findProfile(session, entry.profileId);
  if (!profile || (await ownEntriesAt(session, profile.id, profile.seq)).some(({ domain }) => domain === entry.domain))
    return;
  await session.upsert('profileEntries', [{ ...entry, fromSeq: await takePlace(session, profile, now) }]);
}
