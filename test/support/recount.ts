import { expect, onTestFinished } from 'vitest';
import { isFor } from '../../src/core/audience.js';
import { KIND_NAMES, perKind } from '../../src/core/kinds/names.js';
import { THREAT_TYPES } from '../../src/core/threat.js';
import { NEVER } from '../../src/core/time.js';
import { changesBetween } from '../../src/store/changes.js';
import { openStore } from '../../src/store/open.js';
import { countActive } from '../../src/store/state.js';
import { sumTallies } from '../../src/store/tallies.js';
import { databaseFor } from './postgres.js';

export async function storeAt(data) {
  const store = await openStore({ data, databaseUrl: databaseFor(data) });
  onTestFinished(() => store.close());
  return store;
}

/** Checks that the log replays to exactly the list, and that every counter equals a recount. Gives the active threats. */
export async function recount(store) {
  await recountFor(store, 'public');
  return recountFor(store, 'internal');
}

const countByKind = (threats) => perKind((kind) => threats.filter((threat) => threat.kind === kind).length);

function recountFor(store, audience) {
  return store.snapshot(async (session) => {
    const all = (table) => session.query.selectFrom(table).selectAll().execute();
    const own = async (table) => (await all(table)).filter(({ audiences }) => isFor(audiences, audience));
    const [[state], threats, changes, links] = [
      await all('state'),
      await own('threats'),
      await changesBetween(session, { kinds: KIND_NAMES, audience }, 0, 2 ** 40, 2 ** 40),
      await all('links'),
    ];
    const blocks = (await all('threatBlocks')).filter((row) => row.audience === audience);
    const active = threats.filter(({ status }) => status === 'active').sort((a, b) => a.id - b.id);
    const replayed = new Map();
    for (const change of changes.sort((a, b) => a.seq - b.seq)) {
      if (change.action === 'removed') replayed.delete(change.id);
      else replayed.set(change.id, change);
    }
    const told = ({ id, value, confidence, firstSeen }) => `${id} ${value} ${confidence} ${firstSeen}`;
    expect([...replayed.values()].map(told).join()).toBe(active.map(told).join());

    const tallies = await sumTallies(session, audience, 0, NEVER);
    const tallied = (kind) => THREAT_TYPES.reduce((sum, type) => sum + (tallies.get(`${kind}:${type}`) ?? 0), 0);
    const blocked = threats.reduce((sum, { blockedBy }) => sum + blockedBy, 0);
    expect({
      active: perKind((kind) => countActive(state, [kind], audience)),
      listed: perKind(tallied),
      blocks: [tallies.get('blocks') ?? 0, blocks.reduce((sum, { amount }) => sum + amount, 0)],
      addresses: tallies.get('addresses') ?? 0,
    }).toEqual({
      active: countByKind(active),
      listed: countByKind(threats.filter(({ status }) => status !== 'retracted')),
      blocks: [blocked, blocked],
      addresses: new Set(links.filter((link) => link[`${audience}ListedAt`] !== null).map(({ address }) => address))
        .size,
    });
    return active;
  });
}
