import type { Session } from './store.js';
import type { SecondFactor } from './tables/access.js';

export function secondFactorOf({ query }: Session, personId: string): Promise<SecondFactor | undefined> {
  return query.selectFrom('secondFactors').selectAll().where('personId', '=', personId).executeTakeFirst();
}

export async function hasSecondFactor(session: Session, personId: string): Promise<boolean> {
  return (await secondFactorOf(session, personId))?.confirmed === 1;
}

export function confirmedSecondFactors({ query }: Session): Promise<SecondFactor[]> {
  return query.selectFrom('secondFactors').selectAll().where('confirmed', '=', 1).execute();
}

export async function deleteSecondFactor({ query }: Session, personId: string): Promise<void> {
  await query.deleteFrom('secondFactors').where('personId', '=', personId).execute();
}

export async function peopleWithSecondFactor({ query, among }: Session, ids: readonly string[]): Promise<string[]> {
  const confirmed = query.selectFrom('secondFactors').select('personId').where('confirmed', '=', 1);
  return (await confirmed.where('personId', 'in', among(ids)).execute()).map(({ personId }) => personId);
}
