import { sql } from 'kysely';
import { expect, test } from 'vitest';
import { names } from '../support/temp.js';
import { world } from '../support/world.js';

test("the planner knows a table's size to within half, without waiting for autovacuum", async () => {
  const { add, store } = await world();
  await sql`alter table threats set (autovacuum_enabled = false)`.execute(store.query);
  const known = async () =>
    (await sql`select reltuples from pg_class where relname = 'threats'`.execute(store.query)).rows[0].reltuples;

  for (const size of [2500, 4600, 5000, 12_000]) {
    await add(names(size));
    expect(await known()).toBeGreaterThanOrEqual(size / 2);
  }
});
