import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { MIGRATIONS, migrate } from '../../src/store/migrate.js';
import { ON_POSTGRES } from '../support/postgres.js';
import { world } from '../support/world.js';

const withNext = (statements) => [...MIGRATIONS, () => statements];

test('an older store is upgraded only when asked, after a copy, and a newer one is refused', async () => {
  const { store, add, listed } = await world();
  await add(['a.bad.test']);
  const migrations = withNext('alter table threats add column note text');
  await expect(migrate(store, { upgrade: false, now: 0, migrations })).rejects.toThrow(/reefbell migrate/);

  const { copy, to } = await migrate(store, { upgrade: true, now: 0, migrations });
  expect(to).toBe(migrations.length);
  expect(await listed()).toEqual(['a.bad.test']);
  if (!ON_POSTGRES) {
    const before = new Database(copy);
    expect(before.prepare('select * from threats').get()).not.toHaveProperty('note');
    before.close();
  }
  await expect(migrate(store, { upgrade: true, now: 0 })).rejects.toThrow(/newer than this Reefbell/);
});

test('a migration that fails half way leaves the store as it was', async () => {
  const { store, add, listed } = await world();
  await add(['a.bad.test']);
  await expect(
    migrate(store, { upgrade: true, now: 0, migrations: withNext('delete from threats; nonsense') }),
  ).rejects.toThrow();
  expect(await listed()).toEqual(['a.bad.test']);
  expect(await migrate(store, { upgrade: false, now: 0 })).toMatchObject({ from: MIGRATIONS.length });
});
