import type { MigrationStep } from '../migrate.js';
import type { SchemaWords } from '../store.js';

export function kinds(_words: SchemaWords): MigrationStep[] {
  return [
    ['threats', 'changes', 'unlisted', 'concealed', 'unsweptAllows']
      .map((table) => `alter table "${table}" rename column domain to value`)
      .join(';'),
  ];
}
