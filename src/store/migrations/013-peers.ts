import type { SchemaWords } from '../store.js';

export function peers({ text }: SchemaWords): string {
  return `create table "profileRefusals" (
      "profileId" ${text} not null,
      address ${text} not null,
      reason ${text} not null,
      at bigint not null,
      primary key ("profileId", address)
    );
    alter table feeds add column "maxAge" bigint;
    alter table feeds add column "isCounted" bigint not null default 1;
    alter table webhooks add column name ${text} not null default '';
    create table dismissals (value ${text} primary key, reason ${text} not null)`;
}
