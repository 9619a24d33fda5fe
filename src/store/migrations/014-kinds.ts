import { sql } from 'kysely';
import { pages } from '../../core/pages.js';
import { blocksOf } from '../change-blocks.js';
import type { MigrationStep } from '../migrate.js';
import type { SchemaWords, Session } from '../store.js';
import type { Change } from '../tables/threats.js';

/** Threats can now be about URLs and addresses too. Every threat that was stored earlier is about a domain. */
export function kinds({ rowId, text, clustered }: SchemaWords): MigrationStep[] {
  return [
    ['threats', 'changes', 'unlisted', 'concealed', 'unsweptAllows']
      .map((table) => `alter table "${table}" rename column domain to value`)
      .join(';'),
    `create table consumers (name ${text} primary key, seq bigint not null, "shownUpTo" bigint);
     create table enrichments (
       domain ${text} primary key, "threatId" bigint not null, "resolvedAt" bigint not null
     ) ${clustered};
     create index enrichments_by_time on enrichments ("resolvedAt", "threatId" desc);
     insert into enrichments select value, max(id), max("resolvedAt") from threats
       where "resolvedAt" > 0 and status = 'active' group by value;
     alter table threats drop column "resolvedAt"`,
    `alter table threats add column kind ${text} not null default 'domain';
     alter table threats add column proviso ${text} not null default '';
     drop index threats_by_date_added;
     create index threats_by_date_added on threats (kind, audiences, "dateAdded") where id > 0;
     alter table unlisted add column kind ${text} not null default 'domain';
     alter table webhooks add column kinds ${text};
     update tallies set counter = replace(counter, 'listed:', 'domain:')`,
    `create table "changeBlocks" (
       kind ${text} not null, audiences smallint not null, "lastSeq" bigint not null, size bigint not null,
       "firstSeq" bigint not null, at bigint not null, columns ${text} not null,
       primary key (kind, audiences, "lastSeq", size)
     )`,
    packLog,
    'drop table changes',
    `alter table "mispEvents" rename to "mispEvents_13";
     create table "mispEvents" (
       kind ${text} not null, audience ${text} not null, number bigint not null, "createdAt" bigint not null,
       timestamp bigint not null, primary key (kind, audience, number)
     ) ${clustered};
     insert into "mispEvents" select 'domain', audience, number, "createdAt", timestamp from "mispEvents_13";
     drop table "mispEvents_13"`,
    `alter table state add column "activeCounts" ${text} not null default '{}';
     update state set "activeCounts" = '{"domain public":' || "publicActive" || ',"domain internal":' || "internalActive" || '}';
     alter table state drop column "publicActive";
     alter table state drop column "internalActive";
     alter table state drop column "addressesVersion"`,
    // Addresses used to have evidence but no threats. Each address is judged before this store is served.
    `create table "indexedSubjects" (id ${rowId});
     create table "unjudgedSubjects" (id ${rowId});
     insert into "indexedSubjects" select id from "addressSubjects";
     insert into "unjudgedSubjects" select id from "addressSubjects";
     drop table "addressSubjects"`,
    // Feeds are read again in full, for their URLs and for the dates of their addresses.
    `update evidence set fingerprint = null where "subjectId" in (select id from "indexedSubjects");
     update feeds set digest = null, etag = null, "lastModified" = null, "nextPullAt" = "scheduledAt" where protects is null`,
    `alter table feeds add column label ${text};
     update feeds set label = 'cdn'
       where "sourceId" in (select id from sources where "publicName" in ('cloudflare', 'fastly', 'akamai'));
     update "guardRules" set note = 'cdn' where kind = 'address'
       and list in (select 'feed/' || name from sources join feeds on "sourceId" = id where label = 'cdn');
     alter table state add column "networksVersion" bigint not null default 0;
     create table networks (part ${rowId}, "sourceId" bigint not null, content ${text} not null);
     create table bouncers (
       id ${text} primary key, "isShared" smallint not null, places ${text} not null, "polledAt" bigint not null
     );
     create table "lostListings" (
       audience ${text} not null, value ${text} not null, "lostAt" bigint not null, primary key (audience, value)
     ) ${clustered}`,
  ];
}

async function packLog(session: Session): Promise<void> {
  for (const audiences of [1, 2, 3]) {
    const read = async (last?: Change): Promise<Change[]> => {
      const page = sql<Change>`select *, 'domain' as kind, '' as proviso from changes
        where audiences = ${audiences} and seq > ${last?.seq ?? 0} order by seq limit 5000`;
      return (await page.execute(session.query)).rows;
    };
    for await (const page of pages(read)) await session.insert('changeBlocks', blocksOf(page));
  }
}
