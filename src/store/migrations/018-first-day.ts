import type { MigrationStep } from '../migrate.js';
import type { SchemaWords } from '../store.js';

/** Review shows only the names that need a decision, and the console has a checklist for a new service. */
export function firstDay({ text, clustered }: SchemaWords): MigrationStep[] {
  return [
    `create table "askedNames" (
       domain ${text} not null, "sensorId" ${text} not null, "lastAt" bigint not null, primary key (domain, "sensorId")
     ) ${clustered};
     create index asked_names_by_sensor on "askedNames" ("sensorId", "lastAt");
     insert into "askedNames" select domain, "sensorId", max("lastSeen") from alerts
       where domain in (select value from unlisted) group by domain, "sensorId"`,
    // Only a sensor's report, a visitor's report or a second source can put a name in the queue, so only such names are judged again.
    `insert into "unjudgedSubjects" select "subjectId" from evidence
       where "subjectId" in (
         select id from subjects where name in (select value from unlisted)
         union select id from "unfiledSubjects" where name in (select value from unlisted))
       and "subjectId" not in (select id from "unjudgedSubjects")
       group by "subjectId"
       having count(*) > 1 or min("sourceId") in (select id from sources where kind = 'sensor' or name = 'public report form')`,
    `alter table state add column "hasBlocked" smallint not null default 0;
     alter table state add column "isChecklistOver" smallint not null default 0;
     update state set "hasBlocked" = 1
       where exists (select 1 from "threatBlocks") or exists (select 1 from alerts where outcome = 'blocked')`,
  ];
}
