import { setImmediate as nextTurn } from 'node:timers/promises';
import { ADDRESS_LABELS } from '../core/address-labels.js';
import { groupBy } from '../core/collections.js';
import { KnownRanges } from '../core/known-ranges.js';
import { readState } from './state.js';
import type { Session } from './store.js';

const RULES_AT_ONCE = 10_000;

/**
 * The last ranges that were read from each store. The key is `session.unfiled`, because all sessions of one store share
 * that object.
 */
const lastRead = new WeakMap<Session['unfiled'], { version: string; ranges: KnownRanges }>();

/**
 * Returns the built-in address ranges together with the operator's. The result is cached until the ranges change. They
 * are then read again in pages, and other work can run between the pages.
 */
export async function knownRanges(session: Session): Promise<KnownRanges> {
  const { epoch, rangesVersion } = await readState(session);
  const version = `${epoch} ${rangesVersion}`;
  const last = lastRead.get(session.unfiled);
  if (last?.version === version) return last.ranges;

  let ranges = KnownRanges.builtIn();
  for (const kind of ['address', 'label'] as const) {
    for (let after: { list: string; key: string } | undefined = { list: '', key: '' }; after; ) {
      const from: { list: string; key: string } = after;
      const page = await session.query
        .selectFrom('guardRules')
        .select(['list', 'key', 'note'])
        .where('kind', '=', kind)
        .where((row) => row(row.refTuple('list', 'key'), '>', row.tuple(from.list, from.key)))
        .orderBy('list')
        .orderBy('key')
        .limit(RULES_AT_ONCE)
        .execute();
      for (const [note, rules] of groupBy(page, (rule) => rule.note)) {
        const label = ADDRESS_LABELS.find((known) => known === note);
        ranges = ranges.with({ label, isShared: kind === 'address', ranges: rules.map(({ key }) => key) });
      }
      after = page[RULES_AT_ONCE - 1];
      if (after) await nextTurn();
    }
  }
  lastRead.set(session.unfiled, { version, ranges });
  return ranges;
}
