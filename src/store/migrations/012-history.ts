import type { MigrationStep } from '../migrate.js';
import type { SchemaWords } from '../store.js';

/**
 * The upgrade raises the zones' serials by this much. That puts them past any serial that a store of format 9 can have
 * given out since its backup was made.
 */
const SERIAL_JUMP = 2 ** 26;

export function history({ text, clustered }: SchemaWords): MigrationStep[] {
  return [
    `create table marks (log ${text} not null, seq bigint not null, tag ${text} not null, primary key (log, seq)) ${clustered};
     create index marks_by_tag on marks (tag, seq);
     create table serials (serial bigint primary key, seq bigint not null);
     create table lapsed (
       kind ${text} not null, key ${text} not null, "expiresAt" bigint not null, content ${text} not null,
       primary key (kind, key)
     );
     create index lapsed_by_end on lapsed ("expiresAt");
     alter table state add column "headTag" ${text} not null default '';
     alter table state add column serial bigint not null default 0;
     alter table state add column "serialDue" bigint not null default 0;
     alter table state add column "serialAt" bigint not null default 0;
     alter table state add column "leastSerial" bigint not null default 0;
     alter table state add column "topicSerials" ${text} not null default '[]';
     alter table state add column "certainUntil" bigint not null default 0;
     alter table state add column "servedFrom" ${text} not null default '';
     alter table profiles add column serial bigint not null default 0;
     alter table "profileEntries" add column "endedAt" bigint;
     alter table alerts add column "domainCount" bigint not null default 0`,
    // Existing cursors must stay valid. Those of the change log have the epoch as their tag, and those of alerts have
    // none.
    `insert into marks select 'changes', head, epoch from state;
     insert into marks select 'alerts', "lastAlertId", '' from state;
     update state set "headTag" = epoch, serial = "serialBase" + head + ${SERIAL_JUMP},
       "serialAt" = (select 1000 * max(stamp) from editions);
     update state set "serialDue" = serial, "leastSerial" = serial, "certainUntil" = "serialAt";
     insert into serials select serial, head from state;
     alter table state drop column "serialBase";
     alter table state drop column "zonesFrom"`,
  ];
}
