import { Guard, type GuardRule } from '../core/guard.js';
import type { Session } from './store.js';
import type { StoredRule } from './tables.js';

/** Builds the guard once for each version of the rules. */
export class GuardCache {
  private built: { version: number; guard: Guard } | undefined;

  async at(session: Session, version: number): Promise<Guard> {
    if (this.built?.version !== version) {
      const rules = await session.query.selectFrom('guardRules').select(['kind', 'value']).execute();
      this.built = { version, guard: new Guard(rules) };
    }
    return this.built.guard;
  }

  /** For when a write that changed the rules was rolled back, and its version will be used again. */
  forget(): void {
    this.built = undefined;
  }
}

export function allowRules({ query }: Session): Promise<StoredRule[]> {
  return query.selectFrom('guardRules').selectAll().where('kind', '=', 'allow').orderBy('value').execute();
}

export function endedAllowRules({ query }: Session, now: number): Promise<StoredRule[]> {
  return query.selectFrom('guardRules').selectAll().where('kind', '=', 'allow').where('expiresAt', '<=', now).execute();
}

/** Tells whether there was such a rule. */
export async function deleteRule({ query }: Session, { kind, value }: GuardRule, list: string = ''): Promise<boolean> {
  const { numDeletedRows } = await query
    .deleteFrom('guardRules')
    .where((rule) => rule.and({ kind, list, value }))
    .executeTakeFirstOrThrow();
  return numDeletedRows > 0;
}

const PROTECTIONS = ['site', 'platform', 'address'] as const;

export function rulesOfList({ query }: Session, list: string): Promise<GuardRule[]> {
  const rules = query.selectFrom('guardRules').select(['kind', 'value']);
  return rules.where('kind', 'in', PROTECTIONS).where('list', '=', list).execute();
}

export async function deleteList({ query }: Session, list: string): Promise<number> {
  const rules = query.deleteFrom('guardRules').where('kind', 'in', PROTECTIONS).where('list', '=', list);
  return Number((await rules.executeTakeFirstOrThrow()).numDeletedRows);
}

export function protectionLists({ query }: Session): Promise<{ list: string; kind: string; entries: number }[]> {
  return query
    .selectFrom('guardRules')
    .select(['list', 'kind', (rule) => rule.fn.countAll<number>().as('entries')])
    .where('kind', 'in', PROTECTIONS)
    .groupBy(['list', 'kind'])
    .orderBy('list')
    .execute();
}
