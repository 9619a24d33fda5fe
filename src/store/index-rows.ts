import { type RawBuilder, sql } from 'kysely';
import type { Audiences } from '../core/audience.js';
import { PROVISOS } from '../core/kinds/kind.js';
import type { KindName } from '../core/kinds/names.js';
import { KIND_NAMES } from '../core/kinds/names.js';
import { THREAT_TYPES } from '../core/threat.js';
import { changesBetween, firstChangeAfter, WHOLE_LOG } from './changes.js';
import type { LinkNote } from './journal.js';
import { type Columns, readPacked } from './packed.js';
import type { Session } from './store.js';
import type { Change } from './tables/threats.js';

const PAGE = 2500;

/** An active threat, in the form that the index stores. */
export interface IndexRow {
  id: number;
  kind: KindName;
  /** The proviso's position in PROVISOS. */
  proviso: number;
  audiences: Audiences;
  value: string;
  /** The type's position in THREAT_TYPES. */
  type: number;
  /** The confidence in hundredths. */
  score: number;
  listedAt: number;
  firstSeen: number;
  blockedBy: number;
  basis: string;
}

export type IndexChange = IndexRow & { action: 'added' | 'updated' | 'removed' };

/**
 * A threat as it is read in bulk. Every column adds to the cost of reading, so the small fields are packed into `bits`.
 * `age` is `listedAt` minus `firstSeen`, which is a shorter number than a date.
 */
export type Packed = Pick<IndexChange, 'id' | 'value' | 'listedAt' | 'blockedBy' | 'basis'> &
  Record<'bits' | 'age', number>;

export const NUMBERS = ['id', 'bits', 'listedAt', 'age', 'blockedBy'] as const;
function placeIn(column: string, values: readonly string[]): string {
  return `case ${column} ${values.map((value, at) => `when '${value}' then ${at}`).join(' ')} end`;
}

export const COLUMNS: RawBuilder<unknown> =
  sql.raw(`id, value, "listedAt", "listedAt" - "firstSeen" as age, "blockedBy", basis,
  audiences + 4 * ${placeIn('type', THREAT_TYPES)} + 32 * cast(confidence * 100 + 0.25 as integer)
  + 4096 * ${placeIn('proviso', PROVISOS)} + 65536 * ${placeIn('kind', KIND_NAMES)} as bits`);

export function rowsOf({ id, bits, value, listedAt, age, blockedBy, basis }: Columns<Packed>): IndexChange[] {
  return id.map(
    (own, at) =>
      ({
        action: 'added',
        id: own,
        audiences: (bits[at] as number) & 3,
        value: value[at],
        type: ((bits[at] as number) >> 2) & 7,
        score: ((bits[at] as number) >> 5) & 127,
        proviso: ((bits[at] as number) >> 12) & 15,
        kind: KIND_NAMES[(bits[at] as number) >> 16],
        listedAt: listedAt[at],
        firstSeen: (listedAt[at] as number) - (age[at] as number),
        blockedBy: blockedBy[at],
        basis: basis[at],
      }) as IndexChange,
  );
}

/** Yields SQL conditions on ranges of ids, oldest first. Together the ranges cover every threat. */
export async function* idStretches(session: Session): AsyncGenerator<RawBuilder<boolean>> {
  const firstFrom = async (id: number): Promise<number | undefined> =>
    (
      await session.query
        .selectFrom('threats')
        .select('id')
        .where('id', '>=', id)
        .orderBy('id')
        .limit(1)
        .executeTakeFirst()
    )?.id;
  for (let from = await firstFrom(0); from !== undefined; from = await firstFrom(from + PAGE))
    yield sql`id >= ${from} and id < ${from + PAGE}`;
}

/** All active threats, oldest first. */
export async function* activeRows(session: Session): AsyncGenerator<IndexChange[]> {
  for await (const stretch of idStretches(session)) {
    const rows = sql`(select ${COLUMNS} from threats where ${stretch} and status = 'active' order by id)`;
    yield rowsOf(await readPacked<Packed>(session, rows, NUMBERS, ['value', 'basis']));
  }
}

/** Returns up to `most` of the next changes for both audiences, and the position after which the next page starts. */
export async function indexChanges(
  session: Session,
  after: number,
  head: number,
  most: number,
): Promise<{ changes: IndexChange[]; upTo: number }> {
  const upTo = head - after <= most ? head : Math.min(head, (await firstChangeAfter(session, after, head)) + most - 1);
  const changes = await changesBetween(session, WHOLE_LOG, after, upTo, upTo - after);
  return { changes: changes.map(indexChangeOf), upTo };
}

function indexChangeOf(change: Change): IndexChange {
  const { action, id, audiences, value, kind, listedAt, firstSeen, blockedBy, basis } = change;
  const type = THREAT_TYPES.indexOf(change.type);
  const score = Math.round(100 * change.confidence);
  const proviso = PROVISOS.indexOf(change.proviso);
  return { action, id, audiences, value, type, score, proviso, kind, listedAt, firstSeen, blockedBy, basis };
}

export async function* liveLinks(session: Session, now: number): AsyncGenerator<LinkNote[]> {
  type Row = Record<'domain' | 'address', string> &
    Record<'sourceId' | 'internal' | 'tied' | 'lastSeen' | 'expiresAt', number>;
  for (let last: LinkNote | undefined = ['', '', 0, 0, 0, 0, 0]; last; ) {
    const rows = sql`(select domain, address, "sourceId", internal, tied, "lastSeen", "expiresAt" from links
      where (domain, address, "sourceId", internal) > (${sql.join(last.slice(0, 4))})
      order by domain, address, "sourceId", internal limit ${PAGE})`;
    const { domain, address, sourceId, internal, tied, lastSeen, expiresAt }: Columns<Row> = await readPacked<Row>(
      session,
      rows,
      ['sourceId', 'internal', 'tied', 'lastSeen', 'expiresAt'],
      ['domain', 'address'],
    );
    const page: LinkNote[] = domain.map(
      (own, at) => [own, address[at], sourceId[at], internal[at], tied[at], lastSeen[at], expiresAt[at]] as LinkNote,
    );
    yield page.filter((link) => link[6] > now);
    last = page[PAGE - 1];
  }
}

export async function* heldNames(session: Session): AsyncGenerator<[value: string, heldFor: Audiences | 0][]> {
  type Row = { value: string; heldFor: Audiences | 0 };
  for (let last: string | undefined = ''; last !== undefined; ) {
    const rows: RawBuilder<unknown> = sql`(select value, "heldFor" from unlisted where value > ${last} order by value limit ${PAGE})`;
    const { value, heldFor }: Columns<Row> = await readPacked<Row>(session, rows, ['heldFor'], ['value']);
    yield value.map((own, at) => [own, heldFor[at] ?? 0]);
    last = value[PAGE - 1];
  }
}

/** Yields, in pages, every value that has an ended threat. A value may appear more than once. */
export async function* endedValues(session: Session): AsyncGenerator<string[]> {
  for (let last: string | undefined = ''; last !== undefined; ) {
    const rows: RawBuilder<unknown> = sql`(select value from threats
      where "endedAt" is not null and value > ${last} order by value limit ${PAGE})`;
    const { value }: { value: string[] } = await readPacked<{ value: string }>(session, rows, [], ['value']);
    yield value;
    last = value[PAGE - 1];
  }
}
