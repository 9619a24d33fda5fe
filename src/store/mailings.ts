import { type RawBuilder, sql } from 'kysely';
import { OPERATOR } from './alerts.js';
import type { Session } from './store.js';
import type { Account } from './tables/access.js';
import type { Mailing } from './tables/alerts.js';

export async function mailingOf({ query }: Session, accountId: string): Promise<Mailing> {
  const saved = await query.selectFrom('mailings').selectAll().where('accountId', '=', accountId).executeTakeFirst();
  return saved ?? { accountId, choice: 'urgent', sentUpTo: 0, digestUpTo: 0, sentAt: 0, streak: 0 };
}

/** Reads the row again before saving, because the person may have changed their choice while a mail was being sent. */
export async function saveMailProgress(session: Session, accountId: string, progress: Partial<Mailing>): Promise<void> {
  await session.upsert('mailings', [{ ...(await mailingOf(session, accountId)), ...progress }]);
}

/**
 * Returns the people who have not yet been mailed about the latest alert of one of their accounts, or of one of those
 * accounts' customers. `place` names the column that records how far their mail has got.
 */
export function peopleWithAlertsAfter({ query }: Session, place: 'sentUpTo' | 'digestUpTo'): Promise<Account[]> {
  const latest = (owner: RawBuilder<unknown>): RawBuilder<number> =>
    sql`(select max(id) from alerts where owner = ${owner})`;
  const seen = sql`coalesce(${sql.ref(place)}, 0)`;
  return query
    .selectFrom('accounts')
    .leftJoin('mailings', 'mailings.accountId', 'accounts.id')
    .selectAll('accounts')
    .where((row) => row('choice', 'is', null).or('choice', '!=', 'none'))
    .where(sql<boolean>`exists (
      select 1 from members join accounts held on held.id = members."accountId" or held."providerId" = members."accountId"
      where members."personId" = accounts.id
        and (${latest(sql`held.id`)} > ${seen} or (held.operator = 1 and ${latest(sql`${OPERATOR}`)} > ${seen})))`)
    .execute();
}

export async function allNotices({ query }: Session): Promise<Map<string, number>> {
  return new Map((await query.selectFrom('notices').selectAll().execute()).map(({ subject, at }) => [subject, at]));
}
