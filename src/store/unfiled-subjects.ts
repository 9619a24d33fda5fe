import { sql } from 'kysely';
import { readPacked } from './packed.js';
import { prepared } from './prepared.js';
import type { Session } from './store.js';
import type { SubjectName } from './tables/threats.js';

const extents = prepared((query) => query.selectFrom('state').select(['epoch', 'filedUpTo', 'lastSubjectId']));

/**
 * Sensors' names come in no order, so each would dirty a page of its own in `subjects`. They are appended to
 * `unfiledSubjects` instead, and filed later in sorted runs. That table has no index by name: this is it.
 * An id that it gives may be from a transaction that was rolled back, so readers check the name that they find.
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
    // A transaction saves the state last, so its own rows, which may yet be rolled back, are read again.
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
