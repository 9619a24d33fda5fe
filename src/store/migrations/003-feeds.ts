import type { MigrationStep } from '../migrate.js';
import type { SchemaWords } from '../store.js';

const WEEK = 604800000;

export function feeds({ text }: SchemaWords): MigrationStep[] {
  return [
    // Partial, so that imports and sensors write nothing to it.
    `alter table evidence add column fingerprint bigint;
     create index evidence_kept on evidence ("sourceId", "subjectId", fingerprint) where kept = 1`,
    `alter table feeds drop column "reportsDigest";
     alter table feeds add column "scheduledAt" bigint not null default 0;
     alter table feeds add column "failingFor" bigint not null default 0;
     alter table feeds add column held bigint not null default 0;
     alter table feeds add column "pullId" ${text};
     alter table feeds add column unfinished ${text};

     create table "feedSteps" (
       "sourceId" bigint not null,
       step bigint not null,
       part bigint not null,
       content ${text} not null,
       primary key ("sourceId", step, part)
     )`,
    // No wait was ever this long. A pull that was killed left its count of entries behind.
    `update feeds set "scheduledAt" = "nextPullAt" - 2 * ("interval" + ${WEEK});
     update feeds set entries = (
       select count(distinct "subjectId") from evidence where evidence."sourceId" = feeds."sourceId" and kept = 1)
     where protects is null`,
  ];
}
