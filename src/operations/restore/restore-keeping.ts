import { batchesOf } from '../../core/collections.js';
import { createIngest } from '../../ingest/ingest.js';
import { judgeUnjudged } from '../../ingest/sweep.js';
import { addAuditEntry, allAuditEntries } from '../../store/audit.js';
import type { CheckedBackup, RestoreOptions } from '../../store/backup/restore.js';
import { restore } from '../../store/backup/restore.js';
import { allRestrictions, noteRemovals } from '../../store/restrictions.js';
import { allSources } from '../../store/sources.js';
import { readState } from '../../store/state.js';
import type { Session, Store } from '../../store/store.js';
import type { AuditEntry, Restriction } from '../../store/tables/access.js';
import type { AccessRows } from './kept-access.js';
import { keepAccess, readAccessRows } from './kept-access.js';
import { keepAudiences } from './kept-audiences.js';

/**
 * Restores a backup, and in the same transaction keeps every restriction that was made since, such as a revoked key.
 * Returns a description of what was kept. Returns undefined if the replaced store was empty or belonged to another
 * service, because the restrictions can't be known then.
 */
export async function restoreKeeping(
  store: Store,
  backup: CheckedBackup,
  options: Pick<RestoreOptions, 'clock' | 'onProgress'>,
): Promise<string[] | undefined> {
  let lines: string[] | undefined;
  const carryOver: RestoreOptions['carryOver'] = async (replaced) => {
    const { cookieKey } = await readState(replaced);
    const access = await readAccessRows(replaced);
    const restrictions = [...(await allRestrictions(replaced)), ...(await internalSources(replaced))];
    const log = await allAuditEntries(replaced);

    return async (session) => {
      // Each service generates its own cookie key, so a different key means that the backup is of another service.
      if ((await readState(session)).cookieKey !== cookieKey) return;
      lines = [];
      const later = await entriesAfterBackup(session, log);

      const kept = (what: string): void => void lines?.push(what);
      const known = new Set((await allRestrictions(session)).map(keyOfRestriction));
      const fresh = restrictions.filter((restriction) => !known.has(keyOfRestriction(restriction)));
      await keepAccess({ session, now: options.clock(), kept }, changedBy(later, access));
      const withinRestore: Store = { ...store, ...session, write: (work) => work(session) };
      // A feed's pull can make a TLP marking stricter without an audit entry, so markings are kept even if none was
      // logged.
      const due = later.some(({ action }) => action !== 'restore')
        ? fresh
        : fresh.filter(({ kind }) => kind === 'marking');
      await keepAudiences(createIngest(withinRestore, options.clock), due, kept);
      await noteRemovals(session, [...access.removed]);
      for (const entries of batchesOf(later, 1000)) await addAuditEntry(session, ...entries);
    };
  };
  await restore(store, backup, { ...options, carryOver });
  await judgeUnjudged(createIngest(store, options.clock), options);
  return lines;
}

function keyOfRestriction({ kind, subject, detail }: Restriction): string {
  return `${kind} ${subject} ${detail}`;
}

/**
 * Returns the rows that the audit log mentions, by their own id or by their account's address. Every change of access
 * is logged. So any other row that differs from the backup must be older than the backup, as happens when a standby
 * server is brought up to date.
 */
function changedBy(log: readonly Pick<AuditEntry, 'subject'>[], rows: AccessRows): AccessRows {
  const named = new Set(log.flatMap(({ subject }) => subject.split(/[\s,:()]+/)));
  const accounts = rows.accounts.filter(({ email }) => named.has(email));
  for (const { id } of accounts) named.add(id);
  const isNamed = ({ id, accountId }: { id: string; accountId: string | null }): boolean =>
    named.has(id) || named.has(accountId ?? id);
  return {
    accounts,
    keys: rows.keys.filter(isNamed),
    profiles: rows.profiles.filter(isNamed),
    sensors: rows.sensors.filter(isNamed),
    webhooks: rows.webhooks.filter(isNamed),
    members: rows.members,
    secondFactors: rows.secondFactors,
    removed: rows.removed,
  };
}

async function internalSources(session: Session): Promise<Restriction[]> {
  const internal = (await allSources(session)).filter(({ audience }) => audience === 'internal');
  return internal.map(({ id, createdAt }) => ({ kind: 'source', subject: `${id}`, detail: `${createdAt}` }));
}

async function entriesAfterBackup(restored: Session, log: readonly AuditEntry[]): Promise<Omit<AuditEntry, 'id'>[]> {
  const keyOf = ({ at, actor, action, subject }: AuditEntry): string => JSON.stringify([at, actor, action, subject]);
  const inBackup = await allAuditEntries(restored);
  const known = new Set(inBackup.map(keyOf));
  const first = inBackup[0]?.at ?? 0;
  // Entries older than the backup's first entry are missing from the backup only because they had expired.
  return log.filter((entry) => entry.at >= first && !known.has(keyOf(entry))).map(({ id: _id, ...entry }) => entry);
}
