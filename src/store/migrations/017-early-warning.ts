import type { MigrationStep } from '../migrate.js';
import type { SchemaWords } from '../store.js';

/**
 * Watches get owners and matches, and the service keeps candidates and campaigns. The operator's watched domains become
 * watches.
 */
export function earlyWarning({ rowId, text, clustered }: SchemaWords): MigrationStep[] {
  return [
    `alter table state add column "watchesVersion" bigint not null default 0;
     alter table state add column "campaignsVersion" bigint not null default 0;
     alter table state add column "relearnVersion" bigint not null default 0;
     alter table state add column learning ${text} not null default '';
     alter table state add column "lastMatchId" bigint not null default 0;
     alter table profiles add column "blocksCampaigns" smallint not null default 0;
     alter table webhooks add column "matchesAfter" bigint not null default 0`,
    `create table watches (
       owner ${text} not null,
       domain ${text} not null,
       "createdAt" bigint not null,
       "fromSeq" bigint not null,
       "fromSubject" bigint not null,
       "fromNumber" bigint not null,
       "scannedFor" ${text},
       day bigint not null,
       "dayCount" bigint not null,
       primary key (domain, owner)
     ) ${clustered};
     create index watches_by_owner on watches (owner, domain);
     insert into watches
       select 'operator', value, "createdAt", head, "lastSubjectId", 0, null, 0, 0
       from "guardRules" cross join state where list = 'watch/' and kind = 'site';
     insert into consumers select 'watches', head, null from state;
     insert into consumers select 'watched reports', "lastSubjectId", null from state;
     create table "watchMatches" (
       id ${rowId},
       owner ${text} not null,
       watched ${text} not null,
       name ${text} not null,
       reason ${text} not null,
       "isQuiet" smallint not null,
       "wasListed" smallint not null,
       "createdAt" bigint not null
     );
     create index matches_by_owner on "watchMatches" (owner, id);
     create index matches_by_name on "watchMatches" (name, owner);
     create table "matchedUrls" (name ${text} not null, url ${text} not null, primary key (url)) ${clustered};
     create index urls_by_name on "matchedUrls" (name);
     create table "ownNames" (owner ${text} not null, domain ${text} not null, primary key (owner, domain)) ${clustered};
     create table "matchMailings" (
       "personId" ${text} not null,
       owner ${text} not null,
       "sentUpTo" bigint not null,
       "sentAt" bigint not null,
       streak bigint not null,
       primary key ("personId", owner)
     ) ${clustered}`,
    `create table candidates (
       domain ${text} not null,
       "sourceId" bigint not null,
       number bigint not null,
       internal smallint not null,
       "firstSeen" bigint not null,
       primary key (domain, "sourceId")
     ) ${clustered};
     create index candidates_by_source on candidates ("sourceId", domain);
     create table campaigns (
       audience ${text} not null,
       id ${text} not null,
       pattern ${text} not null,
       type ${text} not null,
       size bigint not null,
       days ${text} not null,
       examples ${text} not null,
       primary key (audience, id)
     ) ${clustered};
     create table "dismissedCampaigns" (id ${text} primary key, pattern ${text} not null, "dismissedAt" bigint not null);
     create table "campaignHints" (
       domain ${text} primary key,
       "campaignId" ${text} not null,
       since bigint not null,
       dismissed smallint not null
     ) ${clustered};
     create index hints_by_campaign on "campaignHints" ("campaignId", dismissed);
     create index hints_by_time on "campaignHints" (dismissed, since, domain)`,
  ];
}
