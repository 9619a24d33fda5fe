import { issueKey, keyRecord, keyStatus, keysOf, renameKey, revokeKey, rotateKey } from '../../access/keys.js';
import { dailyUsage } from '../../access/usage.js';
import { printable } from '../../core/text.js';
import { HOUR } from '../../core/time.js';
import { Refusal } from '../../serve/http/refusal.js';
import type { Handlers, Visit } from '../../serve/http/dashboard/handler.js';

const MOST_KEYS = 100;

/** Another account's key is answered like one that doesn't exist. */
async function requireOwn({ ledger, account }: Visit, id: string): Promise<void> {
  if (!(await keysOf(ledger.store, account.id)).some((key) => key.id === id))
    throw new Refusal(404, 'You have no such key');
}

async function requireRoom({ ledger, account, clock }: Visit): Promise<void> {
  const active = (await keysOf(ledger.store, account.id)).filter((key) => keyStatus(key, clock()) === 'active');
  if (active.length >= MOST_KEYS)
    throw new Refusal(400, `An account may have ${MOST_KEYS} working keys; revoke one first`);
}

export const keyHandlers = {
  'GET /app/keys': async (_input, { ledger, account, clock }) => ({
    keys: (await keysOf(ledger.store, account.id)).map((key) => keyRecord(key, clock())),
    usage: await dailyUsage(ledger.store, account.id, clock()),
  }),

  async 'POST /app/keys/create'({ kind, name }, visit) {
    const { ledger, account, clock, note } = visit;
    await requireRoom(visit);
    const fields = { accountId: account.id, kind, name: printable(name.trim()) };
    const { key, secret } = await ledger.store.write((session) => issueKey(session, fields, clock()));
    await note('keys create', `${key.id} (${kind})`);
    return { id: key.id, secret };
  },

  async 'POST /app/keys/rename'({ id, name }, visit) {
    await requireOwn(visit, id);
    await visit.ledger.store.write((session) => renameKey(session, id, printable(name.trim())));
    await visit.note('keys rename', id);
  },

  async 'POST /app/keys/rotate'({ id, grace_hours }, visit) {
    const { ledger, clock, note } = visit;
    await requireOwn(visit, id);
    if (grace_hours > 0) await requireRoom(visit);
    const { key, secret } = await ledger.store.write((session) => rotateKey(session, id, grace_hours * HOUR, clock()));
    await note('keys rotate', `${id} to ${key.id}`);
    return { id: key.id, secret };
  },

  async 'POST /app/keys/revoke'({ id }, visit) {
    await requireOwn(visit, id);
    await visit.ledger.store.write((session) => revokeKey(session, id, visit.clock()));
    await visit.note('keys revoke', id);
  },
} satisfies Partial<Handlers>;
