import { randomBytes } from 'node:crypto';
import { sql } from 'kysely';
import type { MigrationStep } from '../migrate.js';
import type { SchemaWords, Session } from '../store.js';

/** The server can be a filtering resolver for its profiles. */
export function resolver({ text, clustered }: SchemaWords): MigrationStep[] {
  return [
    `alter table state add column "resolverEndpoints" ${text} not null default '';
     alter table state add column "allowsVersion" bigint not null default 0;
     alter table accounts add column "planEndedAt" bigint;
     alter table sensors add column "isResolver" smallint not null default 0;
     alter table alerts add column devices ${text} not null default '[]';
     alter table profiles add column "resolverId" ${text} not null default '';
     alter table profiles add column "linkSecret" ${text} not null default '';
     alter table profiles add column clients ${text} not null default '';
     alter table profiles add column linked ${text};
     alter table profiles add column "linkedUntil" bigint not null default 0;
     alter table profiles add column history bigint;
     alter table profiles add column "isLocal" smallint not null default 0`,
    `create table "blockedLookups" (
       "profileId" ${text} not null, domain ${text} not null, address ${text} not null, "deviceName" ${text} not null,
       audience ${text} not null, reason ${text} not null, via ${text} not null, type ${text},
       count bigint not null, "lastAt" bigint not null,
       primary key ("profileId", domain, address, "deviceName")
     ) ${clustered};
     create table "allowRequests" (
       "profileId" ${text} not null, domain ${text} not null, message ${text} not null, "askedAt" bigint not null,
       primary key ("profileId", domain)
     ) ${clustered};
     create table "deviceTests" (
       "profileId" ${text} not null, code ${text} not null, at bigint not null, primary key ("profileId", code)
     ) ${clustered}`,
    giveResolverIds,
  ];
}

async function giveResolverIds({ query }: Session): Promise<void> {
  for (const { id } of (await sql<{ id: string }>`select id from profiles`.execute(query)).rows) {
    const [resolverId, linkSecret] = [12, 20].map((size) => randomBytes(size).toString('hex'));
    await sql`update profiles set "resolverId" = ${resolverId}, "linkSecret" = ${linkSecret} where id = ${id}`.execute(
      query,
    );
  }
}
