// What accounts hold: keys, profiles, sensors and webhooks.
import { type RawBuilder, sql } from 'kysely';
import type { Session } from './store.js';
import type { Account } from './tables/access.js';

/** The ids of some accounts, with null for the service itself. `undefined` stands for every owner. */
export type Owners = readonly (string | null)[] | undefined;

/** An SQL condition that selects the rows of some owners, in any table that has the column `accountId`. */
export function heldBy({ among }: Session, owners: Owners): RawBuilder<boolean> {
  if (!owners) return sql`1 = 1`;
  const named = sql<boolean>`"accountId" in ${among(owners.filter((id) => id !== null))}`;
  return owners.includes(null) ? sql`(${named} or "accountId" is null)` : named;
}

/** The account whose plan an account uses. */
export function payerIdOf({ id, providerId }: Pick<Account, 'id' | 'providerId'>): string {
  return providerId ?? id;
}

export type PlanUse = Record<'customers' | 'profiles' | 'webhooks' | 'keys' | 'pendingSensors' | 'watches', number>;

/** Counts what an account holds, together with its provider and all of the provider's customers. */
export async function planUseOf({ query }: Session, account: Account, now: number): Promise<PlanUse> {
  const payerId = payerIdOf(account);
  const ids = sql`(select id from accounts where id = ${payerId} or "providerId" = ${payerId})`;
  const onPlan = sql`"accountId" in ${ids}`;
  const { rows } = await sql<PlanUse>`select
    (select count(*) from accounts where "providerId" = ${payerId}) as customers,
    (select count(*) from profiles where ${onPlan}) as profiles,
    (select count(*) from webhooks where ${onPlan}) as webhooks,
    (select count(*) from watches where owner in ${ids}) as watches,
    (select count(*) from keys where ${onPlan} and "revokedAt" is null and "expiresAt" > ${now}) as keys,
    (select count(*) from sensors where ${onPlan} and status = 'pending') as "pendingSensors"`.execute(query);
  return rows[0] as PlanUse;
}
