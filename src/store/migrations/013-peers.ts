import type { SchemaWords } from '../store.js';

export function peers({ text }: SchemaWords): string {
  return `create table "profileRefusals" (
      "profileId" ${text} not null,
      address ${text} not null,
      reason ${text} not null,
      at bigint not null,
      primary key ("profileId", address)
    );
    alter table feeds add column "maxAge" bigint`;
}
