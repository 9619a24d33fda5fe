import type { SchemaWords } from '../store.js';

export function alerts({ rowId, text, clustered }: SchemaWords): string {
  return `
    alter table state add column "lastAlertId" bigint not null default 0;
    alter table sensors add column "profileId" ${text};
    alter table sensors add column "checkedInAt" bigint;

    create table alerts (
      id ${rowId},
      "sensorId" ${text} not null,
      owner ${text} not null,
      audience ${text} not null,
      domain ${text} not null,
      type ${text} not null,
      basis ${text} not null,
      outcome ${text} not null,
      urgency bigint not null,
      count bigint not null,
      "clientCount" bigint not null,
      "clientNumbers" ${text} not null,
      clients ${text} not null,
      "firstSeen" bigint not null,
      "lastSeen" bigint not null,
      "createdAt" bigint not null,
      handled bigint not null
    );
    create index alerts_by_domain on alerts (domain, "sensorId", "createdAt");
    create index alerts_by_owner on alerts (owner, id);
    create index alerts_by_urgency on alerts (handled, urgency, id);
    create index alerts_of_owner_by_urgency on alerts (owner, handled, urgency, id);
    create index alerts_of_sensor_by_urgency on alerts ("sensorId", handled, urgency, id);
    create index alerts_by_age on alerts ("createdAt");

    create table "sensorDays" (
      "sensorId" ${text} not null,
      day bigint not null,
      counter ${text} not null,
      amount bigint not null,
      primary key ("sensorId", day, counter)
    ) ${clustered};

    create table mailings (
      "accountId" ${text} primary key,
      choice ${text} not null,
      "sentUpTo" bigint not null,
      "digestUpTo" bigint not null,
      "sentAt" bigint not null,
      streak bigint not null
    );

    create table notices (subject ${text} primary key, at bigint not null);

    create table doubts (
      domain ${text} not null,
      kind ${text} not null,
      why ${text} not null,
      since bigint not null,
      dismissed bigint not null,
      primary key (domain, kind)
    ) ${clustered};
    create index doubts_by_age on doubts (dismissed, since)`;
}
