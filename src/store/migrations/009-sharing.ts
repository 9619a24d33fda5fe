import { randomBytes } from 'node:crypto';
import { sql } from 'kysely';
import type { MigrationStep } from '../migrate.js';
import type { SchemaWords, Session } from '../store.js';

const LAST_CHANGE = 'coalesce("endedAt", "listedAt")';

/** The threats that are there already join the collection together, at the time of the last change to any. */
export function sharing({ text, clustered }: SchemaWords): MigrationStep[] {
  return [
    `alter table state add column "serviceId" ${text} not null default '';
     alter table state add column "lastDateAdded" bigint not null default 0;
     alter table threats add column "dateAdded" bigint not null default 0;
     alter table threats add column "modifiedAt" bigint;
     alter table feeds add column position ${text};

     create table "mispEvents" (
       audience ${text} not null,
       number bigint not null,
       "createdAt" bigint not null,
       timestamp bigint not null,
       primary key (audience, number)
     ) ${clustered};

     create table "feedObjects" (
       "sourceId" bigint not null,
       kind ${text} not null,
       id ${text} not null,
       part bigint not null,
       version ${text} not null,
       content ${text} not null,
       primary key ("sourceId", kind, id, part)
     )`,
    nameService,
    `update state set "lastDateAdded" = 1000 * coalesce((select max(${LAST_CHANGE}) from threats), 0);
     update threats set "dateAdded" = id + (select "lastDateAdded" from state), "modifiedAt" = "endedAt";
     update state set "lastDateAdded" = "lastDateAdded" + head`,
    // The condition always holds. It keeps other queries by audience off this index.
    'create index threats_by_date_added on threats (audiences, "dateAdded") where id > 0',
    `insert into "mispEvents"
     select audience, id / 1000, min("listedAt"), max(${LAST_CHANGE}) / 1000
     from threats join (select 'public' as audience, 1 as own union all select 'internal', 2) as those
       on audiences in (own, 3)
     group by audience, id / 1000`,
  ];
}

async function nameService({ query }: Session): Promise<void> {
  await sql`update state set "serviceId" = ${randomBytes(5).toString('hex')}`.execute(query);
}
