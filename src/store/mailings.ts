import { OPERATOR } from './alerts.js';
import type { Session } from './store.js';
import type { Account } from './tables/access.js';
import type { Mailing } from './tables/alerts.js';

export async function mailingOf({ query }: Session, accountId: string): Promise<Mailing> {
  const saved = await query.selectFrom('mailings').selectAll().where('accountId', '=', accountId).executeTakeFirst();
  return saved ?? { accountId, choice: 'urgent', sentUpTo: 0, digestUpTo: 0, sentAt: 0, streak: 0 };
}

/** Leaves the choice as it is now, which may have changed while a mail was on its way. */
export async function saveMailProgress(session: Session, accountId: string, progress: Partial<Mailing>): Promise<void> {
  await session.upsert('mailings', [{ ...(await mailingOf(session, accountId)), ...progress }]);
}

/** Those that own a sensor with an alert past some place. An operator owns the operator's own sensors. */
export function accountsWithAlertsAfter({ query }: Session, place: 'sentUpTo' | 'digestUpTo'): Promise<Account[]> {
  return query
    .selectFrom('accounts')
    .leftJoin('mailings', 'mailings.accountId', 'accounts.id')
    .selectAll('accounts')
    .where((row) =>
      row('accounts.id', 'in', query.selectFrom('sensors').select('sensors.accountId')).or('operator', '=', 1),
    )
    .where((row) => row('choice', 'is', null).or('choice', '!=', 'none'))
    .where((row) => {
      const unsent = row
        .selectFrom('alerts')
        .select('alerts.id')
        .where('alerts.id', '>', row.fn.coalesce(place, row.lit(0)));
      return row.or([
        row.exists(unsent.whereRef('owner', '=', 'accounts.id')),
        row('operator', '=', 1).and(row.exists(unsent.where('owner', '=', OPERATOR))),
      ]);
    })
    .execute();
}

export async function allNotices({ query }: Session): Promise<Map<string, number>> {
  return new Map((await query.selectFrom('notices').selectAll().execute()).map(({ subject, at }) => [subject, at]));
}
