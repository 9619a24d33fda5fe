import type { MigrationStep } from '../migrate.js';
import type { SchemaWords } from '../store.js';

/** An account can have several people and customers of its own, and a profile can have a parent. */
export function teams({ text, clustered }: SchemaWords): MigrationStep[] {
  return [
    `alter table profiles add column "parentId" ${text};
    create index profiles_by_parent on profiles ("parentId")`,
    `alter table accounts add column name ${text} not null default '';
    alter table accounts add column "personOnly" smallint not null default 0;
    alter table accounts add column "requiresFactor" smallint not null default 0;
    alter table accounts add column "providerId" ${text};
    create index accounts_by_provider on accounts ("providerId");
    alter table invites add column "accountId" ${text};
    alter table invites add column role ${text};
    alter table invites add column "onlyIn" ${text};
    alter table audit add column "accountId" ${text};
    create index audit_by_account on audit ("accountId", id)`,
    `create table members (
      "accountId" ${text} not null, "personId" ${text} not null, role ${text} not null, "onlyIn" ${text},
      "createdAt" bigint not null, primary key ("accountId", "personId")
    ) ${clustered};
    create index members_by_person on members ("personId");
    insert into members select id, id, 'owner', null, "createdAt" from accounts;
    create table "secondFactors" (
      "personId" ${text} primary key, secret ${text} not null, confirmed smallint not null, "lastStep" bigint not null,
      "recoveryHashes" ${text} not null, failures bigint not null, "failedAt" bigint not null
    ) ${clustered}`,
  ];
}
