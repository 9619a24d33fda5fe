import { expect, onTestFinished } from 'vitest';
import { THREAT_TYPES } from '../../src/core/threat.js';
import { NEVER } from '../../src/core/time.js';
import { openStore } from '../../src/store/open.js';
import { sumTallies } from '../../src/store/tallies.js';
import { databaseFor } from './postgres.js';

export async function storeAt(data) {
  const store = await openStore({ data, databaseUrl: databaseFor(data) });
  onTestFinished(() => store.close());
  return store;
}

/** Checks that the log replays to exactly the list, and that every counter equals a recount. Gives the active threats. */
export function recount(store) {
  return store.snapshot(async (session) => {
    const all = (table) => session.query.selectFrom(table).selectAll().execute();
    const [[state], threats, changes, links, blocks] = [
      await all('state'),
      await all('threats'),
      await all('changes'),
      await all('links'),
      await all('threatBlocks'),
    ];
    const active = threats.filter(({ status }) => status === 'active').sort((a, b) => a.id - b.id);
    const replayed = new Set();
    for (const { seq, threatId } of changes.sort((a, b) => a.seq - b.seq))
      replayed[seq === threatId ? 'add' : 'delete'](threatId);
    expect([...replayed].join()).toBe(active.map(({ id }) => id).join());

    const tallies = await sumTallies(session, 0, NEVER);
    const tallied = (prefix) => THREAT_TYPES.reduce((sum, type) => sum + (tallies.get(`${prefix}:${type}`) ?? 0), 0);
    const blocked = threats.reduce((sum, { blockedBy }) => sum + blockedBy, 0);
    expect({
      active: [state.active, tallied('active')],
      listed: tallied('listed'),
      blocks: [tallies.get('blocks') ?? 0, blocks.reduce((sum, { amount }) => sum + amount, 0)],
      addresses: tallies.get('addresses') ?? 0,
    }).toEqual({
      active: [active.length, active.length],
      listed: threats.filter(({ status }) => status !== 'retracted').length,
      blocks: [blocked, blocked],
      addresses: new Set(links.filter(({ listedAt }) => listedAt !== null).map(({ address }) => address)).size,
    });
    return active;
  });
}
