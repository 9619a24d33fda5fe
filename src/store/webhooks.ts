import { sql } from 'kysely';
import { LONGEST_WAIT } from '../core/webhook.js';
import { OPERATOR } from './alerts.js';
import type { Owners } from './holdings.js';
import { heldBy } from './holdings.js';
import { noteRemovals } from './restrictions.js';
import type { Session } from './store.js';
import type { Account } from './tables/access.js';
import type { State } from './tables/state.js';
import type { Webhook, WebhookAttempt } from './tables/webhooks.js';

const ATTEMPTS_KEPT = 50;

/** A webhook with some fields of its account. Those fields are null if the webhook belongs to the operator. */
export type OwnedWebhook = Webhook & {
  [Field in 'email' | 'plan' | 'audience' | 'operator' | 'suspended' | 'cursorsFrom' | 'providerId']:
    | Account[Field]
    | null;
};

function joined({ query }: Session) {
  return query.selectFrom('webhooks').leftJoin('accounts', 'accounts.id', 'accountId');
}

function owned(session: Session) {
  return joined(session)
    .selectAll('webhooks')
    .select(['email', 'plan', 'audience', 'operator', 'suspended', 'cursorsFrom', 'providerId']);
}

export function allWebhooks(session: Session, owners?: Owners): Promise<OwnedWebhook[]> {
  return owned(session).where(heldBy(session, owners)).orderBy('webhooks.createdAt').orderBy('webhooks.id').execute();
}

export function findWebhook(session: Session, id: string): Promise<OwnedWebhook | undefined> {
  return owned(session).where('webhooks.id', '=', id).executeTakeFirst();
}

/** Returns the ids of the webhooks that have a retry due, or that may have new events to deliver. */
export async function dueWebhooks(session: Session, state: State, now: number): Promise<string[]> {
  const rows = await joined(session)
    .select('webhooks.id')
    .where('disabledReason', 'is', null)
    .where((row) => row('suspended', 'is', null).or('suspended', '=', 0))
    .where((row) => {
      const ownAlerts = row
        .selectFrom('alerts')
        .select('alerts.id')
        .whereRef('owner', '=', 'webhooks.accountId')
        .whereRef('alerts.id', '>', 'webhooks.alertsAfter');
      const hasThreats = row('events', 'like', '%threat%').and(
        row('threatsAfter', '<', state.head).or('epoch', '!=', state.epoch),
      );
      const hasAlerts = row('alertsAfter', '<', state.lastAlertId)
        .and('events', 'like', '%alert%')
        .and(row('accountId', 'is', null).or('operator', '=', 1).or(row.exists(ownAlerts)));
      const ownMatches = row
        .selectFrom('watchMatches')
        .select('watchMatches.id')
        .where('owner', '=', sql<string>`case when operator = 0 then "accountId" else ${OPERATOR} end`)
        .whereRef('watchMatches.id', '>', 'webhooks.matchesAfter');
      const hasMatches = row('events', 'like', '%watch%').and(row.exists(ownMatches));
      return row.or([
        row('nextAttemptAt', '<=', now),
        // A retry can be this far ahead only if the clock has been set back, so it is due now.
        row('nextAttemptAt', '>', now + 2 * LONGEST_WAIT),
        row('nextAttemptAt', 'is', null).and(row.or([hasThreats, hasAlerts, hasMatches])),
      ]);
    })
    .execute();
  return rows.map(({ id }) => id);
}

export async function updateWebhook({ query }: Session, id: string, changes: Partial<Webhook>): Promise<void> {
  await query.updateTable('webhooks').set(changes).where('id', '=', id).execute();
}

export async function deleteWebhook(session: Session, id: string): Promise<void> {
  const { query } = session;
  await noteRemovals(session, [id]);
  await query.deleteFrom('webhookAttempts').where('webhookId', '=', id).execute();
  await query.deleteFrom('webhooks').where('id', '=', id).execute();
}

export async function deleteWebhooksOf(session: Session, accountId: string): Promise<void> {
  for (const { id } of await allWebhooks(session, [accountId])) await deleteWebhook(session, id);
  await session.query.deleteFrom('webhookTests').where('owner', '=', accountId).execute();
}

/** Returns a webhook's delivery attempts, the newest first. */
export function attemptsOf({ query }: Session, id: string, limit: number = ATTEMPTS_KEPT): Promise<WebhookAttempt[]> {
  return query
    .selectFrom('webhookAttempts')
    .selectAll()
    .where('webhookId', '=', id)
    .orderBy('number', 'desc')
    .limit(limit)
    .execute();
}

export async function addAttempt(session: Session, attempt: Omit<WebhookAttempt, 'number'>): Promise<void> {
  const number = ((await attemptsOf(session, attempt.webhookId, 1))[0]?.number ?? 0) + 1;
  await session.upsert('webhookAttempts', [{ ...attempt, number }]);
  await session.query
    .deleteFrom('webhookAttempts')
    .where('webhookId', '=', attempt.webhookId)
    .where('number', '<=', number - ATTEMPTS_KEPT)
    .execute();
}

/** Counts a test message, and returns how many the owner has asked for in that minute. */
export async function countTest(session: Session, owner: string, minute: number): Promise<number> {
  const last = await session.query.selectFrom('webhookTests').selectAll().where('owner', '=', owner).executeTakeFirst();
  const amount = (last?.minute === minute ? last.amount : 0) + 1;
  await session.upsert('webhookTests', [{ owner, minute, amount }]);
  return amount;
}

export function countWebhooks({ query }: Session): Promise<{ state: 'working' | 'failing' | 'off'; amount: number }[]> {
  const state = sql<'working' | 'failing' | 'off'>`
    case when "disabledReason" is not null then 'off' when failures > 0 then 'failing' else 'working' end`;
  return query
    .selectFrom('webhooks')
    .select([state.as('state'), (row) => row.fn.countAll<number>().as('amount')])
    .groupBy('state')
    .execute();
}
