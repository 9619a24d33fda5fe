import type { SchemaWords } from '../store.js';

export function webhooks({ text, clustered }: SchemaWords): string {
  return `
    create table webhooks (
      id ${text} primary key,
      "accountId" ${text},
      events ${text} not null,
      style ${text} not null,
      "disabledReason" ${text},
      epoch ${text} not null,
      "threatsAfter" bigint not null,
      "alertsAfter" bigint not null,
      "nextAttemptAt" bigint,
      failures bigint not null,
      "failingSince" bigint,
      gap ${text},
      "gapAt" bigint not null,
      "createdAt" bigint not null,
      url ${text} not null,
      secret ${text} not null,
      "oldSecret" ${text},
      "oldUntil" bigint not null,
      pending ${text}
    );
    create index webhooks_by_account on webhooks ("accountId");

    create table "webhookAttempts" (
      "webhookId" ${text} not null,
      number bigint not null,
      "messageId" ${text} not null,
      type ${text} not null,
      at bigint not null,
      status bigint,
      duration bigint not null,
      error ${text},
      primary key ("webhookId", number)
    ) ${clustered};

    create table "webhookTests" (owner ${text} primary key, minute bigint not null, amount bigint not null)`;
}
