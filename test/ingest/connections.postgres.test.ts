import { sql } from 'kysely';
import { expect, onTestFinished, test, vi } from 'vitest';
import { world } from '../support/world.js';

test("a transaction's statements may be started together, with no warning from the driver", async () => {
  const warn = vi.spyOn(process, 'emitWarning');
  onTestFinished(() => warn.mockRestore());
  const { store } = await world();
  const answers = await store.write(({ query }) =>
    Promise.all([1, 2, 3].map((number) => sql`select ${number}::int as number`.execute(query))),
  );
  expect(answers.map(({ rows }) => rows[0].number)).toEqual([1, 2, 3]);
  expect(warn).not.toHaveBeenCalled();
});

test("no connection uses the query compiler, which takes longer than the store's queries do", async () => {
  const { store } = await world();
  const jit = async ({ query }) => (await sql`show jit`.execute(query)).rows[0].jit;
  expect([await jit(store), await store.write(jit), await store.snapshot(jit)]).toEqual(['off', 'off', 'off']);
});
