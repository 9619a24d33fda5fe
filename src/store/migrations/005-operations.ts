import type { SchemaWords } from '../store.js';

export function operations({ text }: SchemaWords): string {
  return `
    alter table "guardRules" add column note ${text};
    alter table accounts add column verified smallint not null default 1;
    alter table appeals add column "toldAt" bigint;
    update appeals set "toldAt" = "decidedAt"`;
}
