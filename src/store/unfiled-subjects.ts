import { sql } from 'kysely';
import { readPacked } from './packed.js';
import { prepared } from './prepared.js';
import type { Session } from './store.js';
import type { SubjectName } from './tables/threats.js';

const extents = prepared((query) => query.selectFrom('state').select(['epoch', 'filedUpTo', 'lastSubjectId']));

/**
 * Sensors' names arrive in random order, so adding each to `subjects` would rewrite a database page for every name.
 * They are appended to `unfiledSubjects` instead, and moved later in sorted runs. That table has no index by name, so
 * this class keeps one in memory. An id from this index may come from a transaction that was rolled back, so readers
 * must check the name that they find under the id.
 */
export class UnfiledSubjects {
  private known = { extent: '', upTo: 0, ids: new Map<string, number>() };

  async idsByName(session: Session): Promise<ReadonlyMap<string, number>> {
    const [{ epoch = '', filedUpTo = 0, lastSubjectId = 0 } = {}] = await extents(session);
    const extent = `${epoch} ${filedUpTo}`;
    if (this.known.extent !== extent) this.known = { extent, upTo: 0, ids: new Map() };
    const { known } = this;
    const { id, name } = await readPacked<SubjectName>(
      session,
      sql`(select * from "unfiledSubjects" where id > ${known.upTo} order by id)`,
      ['id'],
      ['name'],
    );
    for (const [at, own] of name.entries()) known.ids.set(own, id[at] as number);
    // A transaction saves `lastSubjectId` only at its end. So its own rows, which may still be rolled back, lie above
    // `upTo` and are read again by the next call.
    known.upTo = Math.max(known.upTo, lastSubjectId);
    return known.ids;
  }
}

export async function countUnfiled({ query }: Session): Promise<number> {
  return (
    await query
      .selectFrom('unfiledSubjects')
      .select((row) => row.fn.countAll<number>().as('count'))
      .executeTakeFirstOrThrow()
  ).count;
}

export async function unfiledIdsByName({ query }: Session, upTo: number): Promise<number[]> {
  return (await query.selectFrom('unfiledSubjects').select('id').where('id', '<=', upTo).orderBy('name').execute()).map(
    ({ id }) => id,
  );
}

export async function copyToSubjects({ query, among }: Session, ids: readonly number[]): Promise<void> {
  await query
    .insertInto('subjects')
    .columns(['name', 'id'])
    .expression(query.selectFrom('unfiledSubjects').select(['name', 'id']).where('id', 'in', among(ids)))
    .onConflict((conflict) => conflict.doNothing())
    .execute();
}

export async function dropUnfiledUpTo({ query }: Session, id: number): Promise<void> {
  await query.deleteFrom('unfiledSubjects').where('id', '<=', id).execute();
}
