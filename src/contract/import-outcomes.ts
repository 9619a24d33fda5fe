import type { KindName } from '../core/kinds/names.js';
import { KIND_NAMES, USUAL_KINDS } from '../core/kinds/names.js';

/** What an import would do with one name, URL or address, and how the command line and the console say it. */
export const IMPORT_OUTCOMES: Record<string, string> = {
  published: 'listed',
  internal: 'listed for the internal audience',
  known: 'listed already',
  held: 'held',
  review: 'set aside',
  weak: 'too weak to list',
  ended: 'taken off',
};

type Counts = Record<'published' | 'internal' | 'ended' | 'known' | 'held' | 'weak', number>;

/** The kinds that an import did anything with. If there are none, it is the usual kind, whose count of 0 is then shown. */
export function kindsInSummary({ by_kind: byKind }: { by_kind: Record<KindName, Counts> }): readonly KindName[] {
  const present = KIND_NAMES.filter((kind) => {
    const { published, internal, ended, known, held, weak } = byKind[kind];
    return published + internal + ended + known + held + weak > 0;
  });
  return present.length > 0 ? present : USUAL_KINDS;
}
