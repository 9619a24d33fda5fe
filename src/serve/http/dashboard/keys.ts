import { issueKey, keyRecord, keyStatus, keysOf, renameKey, revokeKey, rotateKey } from '../../../access/keys.js';
import { dailyUsage } from '../../../access/usage.js';
import { printable } from '../../../core/text.js';
import { HOUR } from '../../../core/time.js';
import { noteOwnChange } from '../../../operations/own-changes.js';
import { Refusal } from '../refusal.js';
import type { Handlers, RequestContext } from './handler.js';
import { requireVerified } from './verified.js';

const MOST_KEYS = 100;

/** Another account's key is answered like one that doesn't exist. */
async function requireOwn({ ingest, account }: RequestContext, id: string): Promise<void> {
  if (!(await keysOf(ingest.store, account.id)).some((key) => key.id === id))
    throw new Refusal(404, 'You have no such key');
}

async function requireRoom({ ingest, account, clock }: RequestContext): Promise<void> {
  const active = (await keysOf(ingest.store, account.id)).filter((key) => keyStatus(key, clock()) === 'active');
  if (active.length >= MOST_KEYS)
    throw new Refusal(400, `An account may have ${MOST_KEYS} working keys; revoke one first`);
}

export const keyHandlers = {
  'GET /app/keys': async (_input, { ingest, account, clock }) => ({
    keys: (await keysOf(ingest.store, account.id)).map((key) => keyRecord(key, clock())),
    usage: await dailyUsage(ingest.store, account.id, clock()),
  }),

  async 'POST /app/keys/create'({ kind, name }, context) {
    const { ingest, account, clock } = context;
    requireVerified(context);
    await requireRoom(context);
    const fields = { accountId: account.id, kind, name: printable(name.trim()) };
    return ingest.store.write(async (session) => {
      const { key, secret } = await issueKey(session, fields, clock());
      await noteOwnChange(session, context, 'keys create', `${key.id} (${kind})`);
      return { id: key.id, secret };
    });
  },

  async 'POST /app/keys/rename'({ id, name }, context) {
    await requireOwn(context, id);
    await context.ingest.store.write(async (session) => {
      await renameKey(session, id, printable(name.trim()));
      await noteOwnChange(session, context, 'keys rename', id);
    });
  },

  async 'POST /app/keys/rotate'({ id, grace_hours }, context) {
    requireVerified(context);
    await requireOwn(context, id);
    if (grace_hours > 0) await requireRoom(context);
    return context.ingest.store.write(async (session) => {
      const { key, secret } = await rotateKey(session, id, grace_hours * HOUR, context.clock());
      await noteOwnChange(session, context, 'keys rotate', `${id} to ${key.id}`);
      return { id: key.id, secret };
    });
  },

  async 'POST /app/keys/revoke'({ id }, context) {
    await requireOwn(context, id);
    await context.ingest.store.write(async (session) => {
      await revokeKey(session, id, context.clock());
      await noteOwnChange(session, context, 'keys revoke', id);
    });
  },
} satisfies Partial<Handlers>;
