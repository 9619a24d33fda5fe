import { sql } from 'kysely';
import type { MigrationStep } from '../migrate.js';
import type { SchemaWords, Session } from '../store.js';

const MADE_THINGS = ['keys', 'profiles', 'sensors', 'webhooks', 'invites'];
const TABLE_OF_PREFIX: Record<string, string> = { key: 'keys', prf: 'profiles', sen: 'sensors', whk: 'webhooks' };
const MAKING_ACTIONS = ['keys create', 'keys rotate', 'profiles add', 'sensors add', 'sensors rotate', 'webhooks add'];
const ID = /\b(key|prf|sen|whk)_[0-9a-f]{12}\b/g;

type LogRow = Record<'actor' | 'action' | 'subject', string> & { at: number };

export function principals({ text, clustered }: SchemaWords): MigrationStep[] {
  return [
    MADE_THINGS.map(
      (table) =>
        `alter table ${table} add column "makerId" ${text}; alter table ${table} add column "makerRole" ${text}`,
    ).join(';'),
    `alter table invites add column "newOwner" bigint not null default 0;
     alter table accounts add column unproven bigint not null default 0;
     alter table accounts add column "joinedSeq" bigint not null default 0;
     alter table accounts add column "joinedDate" bigint not null default 0;
     alter table sensors add column "lacksQueries" bigint not null default 0;
     alter table sensors add column "pendingBytes" bigint not null default 0;
     create table restrictions (
       kind ${text} not null, subject ${text} not null, detail ${text} not null, primary key (kind, subject)
     ) ${clustered};
     create table concealed (
       domain ${text} not null, audience ${text} not null, seq bigint not null, primary key (domain, audience)
     ) ${clustered};
     create index concealed_by_seq on concealed (audience, seq)`,
    // Each account keeps the audience that it has at this moment.
    `update accounts set audience = 'internal'
       where audience is null and operator = 0 and exists (select 1 from state where "servedPrivately" = 1);
     update accounts set audience = 'public' where audience is null;
     alter table state drop column "servedPrivately"`,
    // The audit log says who has proved their e-mail address. On a server without mail, sign-ups were stored as
    // verified.
    `update accounts set unproven = 1 where "passwordHash" is not null and operator = 0 and (verified = 0 or email not in (
       select actor from audit where action in ('verify address', 'set password by link')))`,
    // The public changes are in the order of their times, so each account needs only a short scan from the log's end.
    `update accounts set "joinedDate" = 1000 * "createdAt", "joinedSeq" = coalesce(
       (select seq from changes where audiences = 1 and at <= accounts."createdAt" order by seq desc limit 1), 0);
     insert into concealed select domain, 'public', (select head from state) from threats
       where audiences = 1 and status = 'retracted'
         and "subjectId" in (select "subjectId" from threats where audiences = 2 and status = 'active')
         and "subjectId" not in (select "subjectId" from threats where audiences = 1 and status = 'active')
       group by domain`,
    // Format 1 didn't keep the sources of a private service's ended threats. They were given the id 0.
    `insert into sources (id, name, kind, owner, standing, audience, "publicName", restricted, marked, unsettled, "createdAt")
       select 0, '(history from 0.1)', 'import', 'source:0', 'operator', 'internal', 'operator', 1, 0, 0, 0
       where exists (select 1 from threats where basis = '0') or exists (select 1 from changes where basis = '0')`,
    readMakersFromLog,
    tieReleasesToEvidence,
  ];
}

/**
 * Fills in who made each key, profile, sensor, webhook and invitation, and records removals. The audit log has the
 * person and the id for everything that was made or removed in the last year.
 */
async function readMakersFromLog({ query }: Session): Promise<void> {
  const people = await sql<{
    id: string;
    email: string;
    operator: number;
  }>`select id, email, operator from accounts`.execute(query);
  const byEmail = new Map(people.rows.map((person) => [person.email, person]));
  const actions = [...MAKING_ACTIONS, 'accounts invite', 'profiles remove', 'webhooks remove'];
  const log = await sql<LogRow>`select * from audit where action in (${sql.join(actions)}) order by id`.execute(query);
  for (const { actor, action, subject, at } of log.rows) {
    const [id = '', prefix = ''] = [...subject.matchAll(ID)].at(-1) ?? [];
    const person = byEmail.get(actor.split(' ')[0] ?? '');
    // Only an operator invites, or makes something for another account, though they may have lost the role since.
    const isOwn =
      action === 'accounts invite' || person?.operator ? sql`false` : sql`"accountId" = ${person?.id ?? ''}`;
    const role = person ? sql`case when ${isOwn} then 'owner' else 'operator' end` : sql`null`;
    const maker = sql`"makerId" = ${person?.id ?? null}, "makerRole" = ${role}`;
    if (action.endsWith('remove'))
      await sql`insert into restrictions values ('removal', ${id}, '') on conflict do nothing`.execute(query);
    else if (action === 'accounts invite')
      await sql`update invites set ${maker} where email = ${subject.split(',')[0]}
        and "expiresAt" between ${at + 7 * 86_400_000 - 1000} and ${at + 7 * 86_400_000}`.execute(query);
    else if (id)
      await sql`update ${sql.table(TABLE_OF_PREFIX[prefix] ?? '')} set ${maker} where id = ${id}`.execute(query);
  }
}

/**
 * A release, which lets a value past the guard, used to last for ever. It now names the sources whose evidence was
 * reviewed. A release of a value that has no evidence is deleted.
 */
async function tieReleasesToEvidence({ query }: Session): Promise<void> {
  const releases = await sql<{ value: string }>`select value from "guardRules" where kind = 'release'`.execute(query);
  for (const { value } of releases.rows) {
    const { rows } = await sql<{ sourceId: number }>`select distinct "sourceId" from evidence where "subjectId" in (
      select id from subjects where name = ${value} union select id from "unfiledSubjects" where name = ${value})`.execute(
      query,
    );
    const note = rows.map(({ sourceId }) => sourceId).join(' ');
    await sql`update "guardRules" set note = ${note} where kind = 'release' and value = ${value}`.execute(query);
  }
  await sql`delete from "guardRules" where kind = 'release' and note = ''`.execute(query);
}
