import type { KindName } from '../core/kinds/names.js';
import { KIND_NAMES, USUAL_KINDS } from '../core/kinds/names.js';

/** The outcomes that an import can have for one value, with the words that the command line and the console show. */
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

/** Returns the kinds for which an import has any count. If there are none, it returns domains, so that 0 is shown. */
export function kindsInSummary({ by_kind: byKind }: { by_kind: Record<KindName, Counts> }): readonly KindName[] {
  const present = KIND_NAMES.filter((kind) => {
    const { published, internal, ended, known, held, weak } = byKind[kind];
    return published + internal + ended + known + held + weak > 0;
  });
  return present.length > 0 ? present : USUAL_KINDS;
}
