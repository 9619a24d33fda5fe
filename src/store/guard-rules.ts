import { setImmediate as nextTurn } from 'node:timers/promises';
import { sql } from 'kysely';
import { distinct, groupBy } from '../core/collections.js';
import { lineageOf, treeKeyOf } from '../core/domain.js';
import { Guard, type GuardRule } from '../core/guard.js';
import { kindOf } from '../core/kinds/index.js';
import { knownRanges } from './known-ranges.js';
import { prepared } from './prepared.js';
import { bumpVersion } from './state.js';
import type { Session } from './store.js';
import type { StoredRule } from './tables/threats.js';

const PROTECTIONS = ['site', 'platform', 'address', 'label'] as const;
const RULES_AT_ONCE = 10_000;
/** A platform can have tens of thousands of ranked tenants. Only this many are searched for the best rank. */
const RANKS_COMPARED = 500;

/** The prefix of the keys of allows and releases for URLs and addresses. It sorts before every domain name. */
const OTHER = '!';

const otherAllows = prepared((query) =>
  query
    .selectFrom('guardRules')
    .select(['kind', 'value'])
    .where((rule) => rule.and({ kind: 'allow', list: '' }))
    .where('key', '<', '"'),
);
const anyRule = prepared((query) => query.selectFrom('guardRules').select('kind').limit(1));

/**
 * Builds a guard that is valid only for these values. For each domain name, or URL's host, it loads the rules for the
 * name and its parents, and also one allow and one protected site from among its subdomains. It loads all allows of
 * URLs and addresses, because there are few.
 */
export async function guardFor(session: Session, values: readonly string[]): Promise<Guard> {
  if (values.length === 0 || (await anyRule(session)).length === 0) return new Guard([]);
  const { query, among } = session;
  const others = values.filter((value) => !isName(value));
  const names = others.length > 0 ? distinct(values.flatMap((value) => kindOf(value).nameOf(value) ?? [])) : values;
  const keys = names.map(treeKeyOf);
  const parents = distinct(names.flatMap((name) => lineageOf(name).slice(1))).map(treeKeyOf);
  const isUnder = sql`key > given.value and key < given.value || '~'`;
  // Few names have a rule for themselves or a subdomain. One index lookup for each name finds those that do.
  const { rows: near } =
    names.length === 0
      ? { rows: [] }
      : await sql<{ key: string; allowed: string | null; site: string | null }>`
    select given.value as key,
      (select r.value from "guardRules" r where kind = 'allow' and list = '' and ${isUnder} order by key limit 1) as allowed,
      (select r.value || ' ' || r.rank from (
        select b.value, b.rank from "guardRules" b where ${isUnder} and kind || '' in ('site', 'platform')
        order by key limit ${sql.lit(RANKS_COMPARED)}) r order by r.rank, r.value limit 1) as site
    from ${among(keys)} as given
    where (select key from "guardRules" where key >= given.value order by key limit 1) < given.value || '~'`.execute(
          query,
        );
  const wanted = [...near.map(({ key }) => key), ...parents, ...others.map((value) => OTHER + value)];
  const rules: GuardRule[] =
    wanted.length > 0
      ? await query
          .selectFrom('guardRules')
          .select(['kind', 'value', 'rank', 'note'])
          .where('key', 'in', among(wanted))
          .execute()
      : [];
  for (const { allowed, site } of near) {
    if (allowed) rules.push({ kind: 'allow', value: allowed });
    const [value, rank] = site?.split(' ') ?? [];
    if (value) rules.push({ kind: 'site', value, rank: Number(rank) });
  }
  rules.push(...(await otherAllows(session)));
  return new Guard(rules, others.length > 0 ? await knownRanges(session) : undefined);
}

function isName(value: string): boolean {
  return kindOf(value).nameOf(value) === value;
}

/** A name's key has its labels in reverse order, so that the rules for a name's subdomains are next to each other. */
export function ruleKeyOf({ kind, value }: GuardRule): string {
  if (kind === 'address' || kind === 'label') return value;
  return kind === 'site' || kind === 'platform' || isName(value) ? treeKeyOf(value) : OTHER + value;
}

export async function saveRules(
  session: Session,
  rules: readonly (GuardRule & Omit<StoredRule, 'key' | 'rank' | 'note'>)[],
): Promise<void> {
  await noteAllowsAmong(session, rules);
  await session.upsert(
    'guardRules',
    rules.map((rule) => ({ key: ruleKeyOf(rule), ...rule, rank: rule.rank ?? 0, note: rule.note ?? null })),
  );
}

async function noteAllowsAmong(session: Session, rules: readonly GuardRule[]): Promise<void> {
  if (rules.some(({ kind }) => kind === 'allow')) await bumpVersion(session, 'allowsVersion');
}

export function rulesOfKind({ query }: Session, kind: 'allow' | 'release'): Promise<StoredRule[]> {
  return query.selectFrom('guardRules').selectAll().where('kind', '=', kind).orderBy('value').execute();
}

export function allowRuleFor({ query }: Session, value: string): Promise<StoredRule | undefined> {
  return query
    .selectFrom('guardRules')
    .selectAll()
    .where('key', '=', ruleKeyOf({ kind: 'allow', value }))
    .where('kind', '=', 'allow')
    .executeTakeFirst();
}

export function endedAllowRules({ query }: Session, now: number): Promise<StoredRule[]> {
  return query.selectFrom('guardRules').selectAll().where('kind', '=', 'allow').where('expiresAt', '<=', now).execute();
}

/** Returns how many rules were deleted. */
export async function deleteRules(session: Session, rules: readonly GuardRule[], list: string = ''): Promise<number> {
  const { query, among } = session;
  await noteAllowsAmong(session, rules);
  let deleted = 0;
  for (const [kind, own] of groupBy(rules, (rule) => rule.kind)) {
    const ofList = query.deleteFrom('guardRules').where((rule) => rule.and({ kind, list }));
    deleted += Number(
      (await ofList.where('key', 'in', among(own.map(ruleKeyOf))).executeTakeFirstOrThrow()).numDeletedRows,
    );
  }
  return deleted;
}

/** A list may have millions of rules, so it is read in pages, and other work can run between them. */
export async function rulesOfList({ query }: Session, list: string): Promise<GuardRule[]> {
  const rules: GuardRule[] = [];
  for (const kind of PROTECTIONS) {
    for (let after: string | undefined = ''; after !== undefined; await nextTurn()) {
      const page: GuardRule[] = await query
        .selectFrom('guardRules')
        .select(['kind', 'value', 'rank', 'note'])
        .where((rule) => rule.and({ kind, list }))
        .where('key', '>', after)
        .orderBy('key')
        .limit(RULES_AT_ONCE)
        .execute();
      rules.push(...page);
      const last = page[RULES_AT_ONCE - 1];
      after = last && ruleKeyOf(last);
    }
  }
  return rules;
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
