import type { MigrationStep } from '../migrate.js';
import type { SchemaWords } from '../store.js';

export function kinds({ text, clustered }: SchemaWords): MigrationStep[] {
  return [
    ['threats', 'changes', 'unlisted', 'concealed', 'unsweptAllows']
      .map((table) => `alter table "${table}" rename column domain to value`)
      .join(';'),
    `create table consumers (name ${text} primary key, seq bigint not null, "shownUpTo" bigint);
     create table enrichments (
       domain ${text} primary key, "threatId" bigint not null, "resolvedAt" bigint not null
     ) ${clustered};
     create index enrichments_by_time on enrichments ("resolvedAt", "threatId" desc);
     insert into enrichments select value, max(id), max("resolvedAt") from threats
       where "resolvedAt" > 0 and status = 'active' group by value;
     alter table threats drop column "resolvedAt"`,
  ];
}
