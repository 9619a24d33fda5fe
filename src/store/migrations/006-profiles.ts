import type { SchemaWords } from '../store.js';

export function profiles({ text, clustered }: SchemaWords): string {
  return `
    alter table state add column "profilesVersion" bigint not null default 0;
    alter table state add column "topicSeqs" ${text} not null default '[]';
    alter table state add column "serialBase" bigint not null default 1;
    alter table state add column "zonesFrom" bigint not null default 0;
    alter table state add column "dnsAt" ${text} not null default '';

    create table profiles (
      id ${text} primary key,
      "accountId" ${text},
      name ${text} not null,
      types ${text} not null,
      "minConfidence" double precision not null,
      "fromRanges" ${text} not null,
      notify ${text} not null,
      token ${text} not null unique,
      "tsigSecret" ${text} not null,
      "oldToken" ${text} unique,
      "oldTsigSecret" ${text},
      "oldUntil" bigint not null,
      seq bigint not null,
      "filterSeq" bigint not null,
      revision bigint not null,
      "createdAt" bigint not null
    );
    create index profiles_by_account on profiles ("accountId");

    create table "profileEntries" (
      "profileId" ${text} not null,
      domain ${text} not null,
      "fromSeq" bigint not null,
      "toSeq" bigint,
      kind ${text} not null,
      "createdAt" bigint not null,
      "expiresAt" bigint not null,
      primary key ("profileId", domain, "fromSeq")
    ) ${clustered};
    create index entries_by_end on "profileEntries" ("expiresAt") where "toSeq" is null;
    create index entries_by_domain on "profileEntries" (domain) where "toSeq" is null;

    create table "profileFetches" (
      "profileId" ${text} not null,
      address ${text} not null,
      way ${text} not null,
      at bigint not null,
      serial bigint not null,
      primary key ("profileId", address, way)
    ) ${clustered}`;
}
