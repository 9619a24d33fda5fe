import { setImmediate as nextTurn } from 'node:timers/promises';
import { bytesOf } from '../core/bytes.js';
import { distinct } from '../core/collections.js';
import type { ExemptionPart } from '../core/exemptions.js';
import { hashesOfRule } from '../core/exemptions.js';
import type { GuardRule } from '../core/guard.js';
import type { Session } from './store.js';

const RULES_AT_ONCE = 2000;

export async function* pagesOfRules({ query }: Session, part: ExemptionPart): AsyncGenerator<GuardRule[]> {
  const rules = query.selectFrom('guardRules').select(['key', 'kind', 'list', 'value', 'note']);
  if (part === 'allows') return yield await rules.where('kind', '=', 'allow').execute();
  for (let after = { key: '', kind: '', list: '' }; ; await nextTurn()) {
    const page = await rules
      .where((row) =>
        row(
          row.refTuple('key', 'kind', 'list'),
          '>',
          row.tuple(after.key, after.kind as GuardRule['kind'], after.list),
        ),
      )
      .orderBy('key')
      .orderBy('kind')
      .orderBy('list')
      .limit(RULES_AT_ONCE)
      .execute();
    yield page.filter(({ kind, note }) => kind !== 'allow' && (kind !== 'label' || note === 'cloud'));
    const last = page[RULES_AT_ONCE - 1];
    if (!last) return;
    after = last;
  }
}

/** Reads the operator's rules as the sorted hashes that a resolver keeps. Other work can run between pages. */
export async function readExemptions(session: Session, part: ExemptionPart): Promise<Float64Array> {
  const pages: Float64Array[] = [];
  for await (const rules of pagesOfRules(session, part))
    pages.push(Float64Array.from(distinct(rules.flatMap(hashesOfRule))));
  const all = Buffer.concat(pages.map(bytesOf));
  const hashes = new Float64Array(all.length / Float64Array.BYTES_PER_ELEMENT);
  bytesOf(hashes).set(all);
  return hashes.sort();
}
