import type { MigrationStep } from '../migrate.js';
import type { SchemaWords } from '../store.js';

export function verdicts({ text, clustered }: SchemaWords): MigrationStep[] {
  const isAddress = `lower(name) = upper(name) or name like '%:%'`;
  return [
    `alter table "guardRules" add column rank bigint not null default 0;
     alter table unlisted add column rank bigint not null default 0;
     alter table unlisted add column urgency bigint not null default 0;
     update unlisted set urgency = case reason when 'allowed' then -1 when 'weak' then 0 else 1 end;
     drop index unlisted_by_time;
     create index unlisted_by_urgency on unlisted (dismissed, urgency, since, domain)`,
    `alter table sources add column "feedConfidence" double precision;
     alter table feeds add column confidence double precision;
     alter table feeds add column "columnName" ${text};
     alter table feeds add column allowed bigint not null default 0;
     alter table feeds add column "uniqueNames" bigint not null default 0;
     alter table feeds add column blocks bigint not null default 0;
     update feeds set "interval" = 300000 where "sourceId" in (select id from sources where "publicName" = 'cert-polska')`,
    `alter table state add column "addressesVersion" bigint not null default 0;
     create table "addressSubjects" (name ${text} primary key, id bigint not null) ${clustered};
     insert into "addressSubjects" select name, id from subjects where ${isAddress}
       union select name, id from "unfiledSubjects" where ${isAddress}`,
  ];
}
