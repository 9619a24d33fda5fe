import type { SchemaWords } from '../store.js';

export function first({ rowId, text, clustered }: SchemaWords): string {
  return `
    create table state (
      id ${rowId},
      epoch ${text} not null,
      head bigint not null default 0,
      floor bigint not null default 0,
      active bigint not null default 0,
      stamp bigint not null,
      "priorHead" bigint not null default 0,
      "priorStamp" bigint not null,
      "listHead" bigint not null default 0,
      "listStamp" bigint not null,
      "priorListHead" bigint not null default 0,
      "priorListStamp" bigint not null,
      "accessVersion" bigint not null default 0,
      "guardVersion" bigint not null default 0,
      "countsVersion" bigint not null default 0,
      "lastSourceId" bigint not null default 0,
      "sweptGuard" ${text} not null default '',
      "sweptPolicy" ${text} not null default '',
      "servedPrivately" smallint not null default 0,
      "servedAt" ${text} not null default '',
      "cookieKey" ${text} not null
    );

    create table sources (
      id ${rowId},
      name ${text} not null unique,
      kind ${text} not null,
      owner ${text} not null,
      standing ${text} not null,
      "publicName" ${text} not null,
      restricted smallint not null,
      unsettled smallint not null,
      "createdAt" bigint not null
    );

    create table evidence (
      subject ${text} not null,
      "sourceId" bigint not null,
      type ${text} not null,
      confidence double precision not null,
      compromised smallint not null,
      "overLimit" smallint not null,
      "firstSeen" bigint not null,
      "lastSeen" bigint not null,
      "expiresAt" bigint not null,
      reason ${text},
      primary key (subject, "sourceId")
    ) ${clustered};
    create index evidence_by_source on evidence ("sourceId", "expiresAt", subject);

    create table threats (
      id ${rowId},
      domain ${text} not null,
      type ${text} not null,
      confidence double precision not null,
      "listedAt" bigint not null,
      "firstSeen" bigint not null,
      "blockedBy" bigint not null,
      status ${text} not null,
      "removedSeq" bigint,
      "resolvedAt" bigint not null,
      "rescoredSeq" bigint,
      "priorConfidence" double precision
    );
    create unique index active_by_domain on threats (domain) where "removedSeq" is null;
    create index active_by_time on threats ("listedAt", id, type) where "removedSeq" is null;
    create index threats_rescored on threats ("rescoredSeq") where "rescoredSeq" is not null;

    create table changes (
      seq ${rowId},
      "threatId" bigint not null,
      at bigint not null
    );

    create table unlisted (
      domain ${text} primary key,
      reason ${text} not null,
      because ${text} not null,
      type ${text} not null,
      score double precision not null,
      since bigint not null,
      dismissed smallint not null
    ) ${clustered};
    create index unlisted_by_time on unlisted (dismissed, since, reason);

    create table links (
      domain ${text} not null,
      address ${text} not null,
      "sourceId" bigint not null,
      tied smallint not null,
      "lastSeen" bigint not null,
      "expiresAt" bigint not null,
      "listedAt" bigint,
      "priorListedAt" bigint,
      primary key (domain, address, "sourceId")
    ) ${clustered};
    create index links_by_address on links (address, "listedAt");
    create index links_by_source on links ("sourceId", "expiresAt");

    create table "linkedAddresses" (
      address ${text} primary key,
      "listedAt" bigint not null
    ) ${clustered};

    create table tallies (
      span bigint not null,
      start bigint not null,
      counter ${text} not null,
      amount bigint not null,
      primary key (span, start, counter)
    ) ${clustered};

    create table "guardRules" (
      kind ${text} not null,
      list ${text} not null,
      value ${text} not null,
      "createdAt" bigint not null,
      "expiresAt" bigint not null,
      primary key (kind, list, value)
    ) ${clustered};

    create table feeds (
      "sourceId" ${rowId},
      url ${text},
      type ${text},
      protects ${text},
      "recentOnly" smallint not null,
      "interval" bigint not null,
      header ${text},
      etag ${text},
      "lastModified" ${text},
      digest ${text},
      "reportsDigest" ${text},
      "lastGoodAt" bigint,
      "lastError" ${text},
      failures bigint not null,
      "nextPullAt" bigint not null,
      entries bigint not null,
      skipped bigint not null
    );

    create table sensors (
      id ${text} primary key,
      name ${text} not null,
      "sourceId" bigint not null unique,
      "accountId" ${text},
      hash ${text} not null unique,
      status ${text} not null,
      "hourlyListings" bigint not null,
      "hourStart" bigint not null,
      "hourListings" bigint not null,
      "createdAt" bigint not null,
      "heardAt" bigint,
      "readAt" bigint,
      "understoodAt" bigint,
      "linesRead" bigint,
      "linesUnderstood" bigint not null,
      "spooledBatches" bigint not null
    );
    create index sensors_by_account on sensors ("accountId");

    create table receipts (
      "sourceId" bigint not null,
      "batchId" ${text} not null,
      answer ${text} not null,
      at bigint not null,
      primary key ("sourceId", "batchId")
    );
    create index receipts_by_time on receipts (at);

    create table "threatBlocks" (
      "sourceId" bigint not null,
      "threatId" bigint not null,
      amount bigint not null,
      primary key ("sourceId", "threatId")
    ) ${clustered};
    create index blocks_by_threat on "threatBlocks" ("threatId");

    create table "minuteBlocks" (
      "sourceId" bigint not null,
      start bigint not null,
      amount bigint not null,
      primary key ("sourceId", start)
    ) ${clustered};

    create table leases (
      id ${text} primary key,
      name ${text} not null,
      host ${text} not null,
      pid bigint not null,
      "expiresAt" bigint not null
    );

    create table accounts (
      id ${text} primary key,
      email ${text} not null unique,
      plan ${text} not null,
      "perMinute" bigint,
      "perDay" bigint,
      streams bigint,
      suspended smallint not null,
      operator smallint not null,
      "passwordHash" ${text},
      "customerId" ${text} unique,
      subscription ${text},
      "createdAt" bigint not null
    );

    create table "signIns" (
      hash ${text} primary key,
      "accountId" ${text} not null,
      "expiresAt" bigint not null
    );
    create index sign_ins_by_account on "signIns" ("accountId");

    create table invites (
      hash ${text} primary key,
      email ${text},
      operator smallint not null,
      "expiresAt" bigint not null
    );

    create table appeals (
      id ${text} primary key,
      hash ${text} not null unique,
      domain ${text} not null,
      message ${text} not null,
      contact ${text} not null,
      status ${text} not null,
      answer ${text} not null,
      "createdAt" bigint not null,
      "decidedAt" bigint
    );
    create index appeals_by_status on appeals (status, domain);

    create table audit (
      id ${rowId},
      at bigint not null,
      actor ${text} not null,
      action ${text} not null,
      subject ${text} not null
    );

    create table keys (
      id ${text} primary key,
      "accountId" ${text} not null,
      kind ${text} not null,
      name ${text} not null,
      hash ${text} not null unique,
      tail ${text} not null,
      "createdAt" bigint not null,
      "expiresAt" bigint not null,
      "revokedAt" bigint,
      "lastUsedAt" bigint
    );
    create index keys_by_account on keys ("accountId");

    create table usage (
      span bigint not null,
      start bigint not null,
      quota ${text} not null,
      amount bigint not null,
      primary key (span, start, quota)
    ) ${clustered}
  `;
}
