import { sql } from 'kysely';
import type { MigrationStep } from '../migrate.js';
import type { SchemaWords, Session } from '../store.js';

/**
 * In a store with a restricted feed, what was listed is the internal audience's alone, and its public sources are left
 * unsettled so that the public side is judged anew. Any other store's threats are for both audiences.
 */
const RESTRICTED = 'exists (select 1 from sources where restricted = 1)';
const AUDIENCES = `case when ${RESTRICTED} then 2 else 3 end`;
const EACH_AUDIENCE = `(select 'internal' as audience union all select 'public' where not ${RESTRICTED}) as those`;
const NEVER = 253370764800000;
const REBUILT = [
  'evidence',
  'threats',
  'changes',
  'links',
  'linkedAddresses',
  'tallies',
  'threatBlocks',
  'minuteBlocks',
  'guardRules',
];

function ifPublic(column: string): string {
  return `case when ${RESTRICTED} then null else ${column} end`;
}

export function audiences(words: SchemaWords): MigrationStep[] {
  return [
    `${REBUILT.map((table) => `alter table "${table}" rename to "${table}_1"`).join(';')};
     drop index evidence_by_source; drop index active_by_domain; drop index active_by_time; drop index threats_rescored;
     drop index links_by_address; drop index links_by_source; drop index blocks_by_threat`,
    tables(words),
    `update sources set audience = 'internal' where restricted = 1;
     update sources set unsettled = 1 where restricted = 0 and ${RESTRICTED};
     update feeds set digest = null;
     update unlisted set "heldFor" = ${AUDIENCES} where reason <> 'weak'`,
    `insert into subjects select subject, row_number() over (order by subject) from evidence_1 group by subject`,
    `insert into evidence
     select id, "sourceId", 0, subject, type, confidence, compromised, "overLimit",
       case when "expiresAt" = ${NEVER} then 1 else 0 end, "firstSeen", "lastSeen", "expiresAt", reason, null
     from evidence_1 join subjects on name = subject`,
    `insert into threats
     select t.id, ${AUDIENCES}, coalesce(s.id, 0), domain, t.type, t.confidence, "listedAt", t."firstSeen", "blockedBy", status,
       case when status = 'active' then coalesce((
         select case when count(*) = 1 and min(e.type) = t.type and min(e."firstSeen") = t."firstSeen" then '' || min(e."sourceId")
           else '[' || string_agg('{"source":' || e."sourceId"
           || case when e.type = t.type then '' else ',"type":"' || e.type || '"' end
           || case when e."firstSeen" = t."firstSeen" then '' else ',"firstSeen":' || e."firstSeen" end
           || '}', ',' order by e."firstSeen", e."sourceId") || ']' end
         from evidence e join sources on sources.id = e."sourceId"
         where e."subjectId" = s.id and "overLimit" = 0 and standing <> 'unapproved'), '[]')
       when (select "servedPrivately" from state) = 1 then '0' else '[]' end,
       case when status <> 'active' then coalesce((select at from changes_1 where seq = "removedSeq"), "listedAt") end,
       "resolvedAt"
     from threats_1 t left join subjects s on s.name = domain`,
    `insert into changes
     select audiences, seq, case when seq = id then 'added' else 'removed' end, at, null,
       id, domain, type, confidence, "listedAt", "firstSeen", "blockedBy", status, basis
     from changes_1 join threats on id = "threatId"`,
    `insert into links
     select domain, address, "sourceId", 0, tied, "lastSeen", "expiresAt",
       ${ifPublic('"listedAt"')}, "listedAt", ${ifPublic('"priorListedAt"')}, "priorListedAt"
     from links_1`,
    `insert into "linkedAddresses" select address, ${ifPublic('"listedAt"')}, "listedAt" from "linkedAddresses_1";
     insert into tallies select audience, span, start, counter, amount from tallies_1, ${EACH_AUDIENCE}
       where counter not like 'active:%';
     insert into "threatBlocks" select "sourceId", audience, "threatId", amount from "threatBlocks_1", ${EACH_AUDIENCE};
     insert into "minuteBlocks" select "sourceId", audience, start, amount from "minuteBlocks_1", ${EACH_AUDIENCE}`,
    carryRules,
    REBUILT.map((table) => `drop table "${table}_1"`).join(';'),
    'create index evidence_by_source on evidence ("sourceId", "expiresAt", "subjectId")',
    `create index active_by_subject on threats ("subjectId") where "endedAt" is null;
     create index ended_by_domain on threats (domain, "endedAt") where "endedAt" is not null;
     create index ended_by_time on threats ("endedAt") where "endedAt" is not null`,
    `create index rules_by_list on "guardRules" (kind, list, key);
     create index links_by_address on links (address, "internalListedAt", "publicListedAt");
     create index links_by_source on links ("sourceId", "expiresAt", domain, address, internal);
     create index blocks_by_threat on "threatBlocks" ("threatId")`,
    carryState,
    ['stamp', 'priorHead', 'priorStamp', 'listHead', 'listStamp', 'priorListHead', 'priorListStamp']
      .map((column) => `alter table state drop column "${column}"`)
      .join(';'),
  ];
}

function tables({ rowId, text, clustered }: SchemaWords): string {
  const listing = `
    domain ${text} not null,
    type ${text} not null,
    confidence double precision not null,
    "listedAt" bigint not null,
    "firstSeen" bigint not null,
    "blockedBy" bigint not null,
    status ${text} not null,
    basis ${text} not null`;
  return `
    alter table state rename column active to "internalActive";
    alter table state add column "publicActive" bigint not null default 0;
    alter table state add column "pendingTopics" bigint not null default 0;
    alter table state add column "editionsVersion" bigint not null default 0;
    alter table state add column "sourcesVersion" bigint not null default 0;
    alter table state add column "lastSubjectId" bigint not null default 0;
    alter table state add column "rangesVersion" bigint not null default 0;
    alter table state add column "journalEnd" bigint not null default 0;
    alter table state add column "filedUpTo" bigint not null default 0;
    alter table state add column policy ${text} not null default '{}';
    alter table state add column "pinnedPolicy" ${text} not null default '{}';
    alter table sources add column audience ${text} not null default 'public';
    alter table sources add column marked smallint not null default 0;
    alter table accounts add column audience ${text};
    alter table accounts add column "cursorsFrom" bigint not null default 0;
    alter table feeds add column encoding ${text};
    alter table feeds add column "ignoreTlp" smallint not null default 0;
    alter table unlisted add column "heldFor" smallint not null default 0;

    create table subjects (
      name ${text} primary key,
      id bigint not null
    ) ${clustered};

    create table "unfiledSubjects" (
      id ${rowId},
      name ${text} not null
    );

    create table evidence (
      "subjectId" bigint not null,
      "sourceId" bigint not null,
      internal smallint not null,
      subject ${text} not null,
      type ${text} not null,
      confidence double precision not null,
      compromised smallint not null,
      "overLimit" smallint not null,
      kept smallint not null,
      "firstSeen" bigint not null,
      "lastSeen" bigint not null,
      "expiresAt" bigint not null,
      reason ${text},
      details ${text},
      primary key ("subjectId", "sourceId", internal)
    ) ${clustered};

    create table threats (
      id bigint not null,
      audiences smallint not null,
      "subjectId" bigint not null,
      ${listing},
      "endedAt" bigint,
      "resolvedAt" bigint not null,
      primary key (id, audiences)
    ) ${clustered};

    create table changes (
      audiences smallint not null,
      seq bigint not null,
      action ${text} not null,
      at bigint not null,
      "confidenceBefore" double precision,
      id bigint not null,
      ${listing},
      primary key (audiences, seq)
    ) ${clustered};

    create table journal (
      start ${rowId},
      at bigint not null,
      notes ${text} not null
    );

    create table "guardRules" (
      key ${text} not null,
      kind ${text} not null,
      list ${text} not null,
      value ${text} not null,
      "createdAt" bigint not null,
      "expiresAt" bigint not null,
      primary key (key, kind, list)
    ) ${clustered};

    create table "unsweptAllows" (
      domain ${text} primary key
    ) ${clustered};

    create table editions (
      audience ${text} not null,
      stamp bigint not null,
      seq bigint not null,
      "madeAt" bigint not null,
      "topicStamps" ${text} not null,
      primary key (audience, stamp)
    ) ${clustered};

    create table links (
      domain ${text} not null,
      address ${text} not null,
      "sourceId" bigint not null,
      internal smallint not null,
      tied smallint not null,
      "lastSeen" bigint not null,
      "expiresAt" bigint not null,
      "publicListedAt" bigint,
      "internalListedAt" bigint,
      "publicPriorAt" bigint,
      "internalPriorAt" bigint,
      primary key (domain, address, "sourceId", internal)
    ) ${clustered};

    create table "linkedAddresses" (
      address ${text} primary key,
      "publicListedAt" bigint,
      "internalListedAt" bigint
    ) ${clustered};

    create table tallies (
      audience ${text} not null,
      span bigint not null,
      start bigint not null,
      counter ${text} not null,
      amount bigint not null,
      primary key (audience, span, start, counter)
    ) ${clustered};

    create table "threatBlocks" (
      "sourceId" bigint not null,
      audience ${text} not null,
      "threatId" bigint not null,
      amount bigint not null,
      primary key ("sourceId", audience, "threatId")
    ) ${clustered};

    create table "minuteBlocks" (
      "sourceId" bigint not null,
      audience ${text} not null,
      start bigint not null,
      amount bigint not null,
      primary key ("sourceId", audience, start)
    ) ${clustered}
  `;
}

type OldRule = Record<'kind' | 'list' | 'value', string>;

async function carryRules(session: Session): Promise<void> {
  for (let last: OldRule | undefined = { kind: '', list: '', value: '' }; last; ) {
    const { rows }: { rows: OldRule[] } = await sql<OldRule>`select * from "guardRules_1"
      where (kind, list, value) > (${last.kind}, ${last.list}, ${last.value}) order by kind, list, value limit 5000`.execute(
      session.query,
    );
    const keyOf = ({ kind, value }: OldRule): string =>
      kind === 'address' ? value : `${value.split('.').reverse().join('.')}.`;
    await session.insert(
      'guardRules',
      rows.map((rule) => ({ key: keyOf(rule), ...rule })),
    );
    last = rows.at(-1);
  }
}

type OldState = Record<'head' | 'stamp' | 'listStamp' | 'restricted', number> & { sweptPolicy: string };

async function carryState(session: Session): Promise<void> {
  const read = sql<OldState>`select *, case when ${sql.raw(RESTRICTED)} then 1 else 0 end as restricted from state`;
  const [old] = (await read.execute(session.query)).rows;
  if (!old) return;
  const { head, stamp, listStamp, restricted } = old;
  // What the last server's flags were is known only from the values that it last scored with.
  const defaults = { threshold: 0.5, 'hint-ceiling': 0.3, 'trust-operator': 0.9, 'trust-member': 0.4 };
  const swept = old.sweptPolicy ? old.sweptPolicy.split(' ').map(Number) : [];
  const pinned = Object.entries(defaults).flatMap(([name, value], at) =>
    (swept[at] ?? value) === value ? [] : [[name, swept[at]]],
  );
  await sql`update state set
    "servedPrivately" = case when ${sql.raw(RESTRICTED)} then 1 else "servedPrivately" end,
    "publicActive" = "internalActive" * ${restricted ? 0 : 1},
    "lastSubjectId" = (select count(*) from subjects),
    "pinnedPolicy" = ${JSON.stringify(Object.fromEntries(pinned))}`.execute(session.query);

  const edition = (audience: string, names: number, confidences: number): object => ({
    audience,
    stamp: Math.max(names, confidences),
    seq: head,
    madeAt: 0,
    topicStamps: JSON.stringify([...Array(5).fill(names), ...Array(5).fill(confidences)]),
  });
  await session.insert('editions', [
    edition('internal', listStamp, stamp),
    restricted ? edition('public', stamp + 1, stamp + 1) : edition('public', listStamp, stamp),
  ]);
}
