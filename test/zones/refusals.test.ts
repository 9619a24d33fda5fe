import { expect, test } from 'vitest';
import { freePort } from '../../harness/ports.js';
import { overTcp, query, recordsOf, signed, udpPeer } from '../dns/support.js';
import { operate } from '../support/operate.js';
import { service } from '../support/service.js';
import { eventually } from '../support/world.js';

async function zoneService() {
  const port = await freePort();
  const running = await service({ dns: `127.0.0.1:${port}` });
  await running.add(['bad.test']);
  const profile = await operate(running, 'profiles add', { name: 'office' });
  const ask = async (type, more) => overTcp(port, query(type, { name: profile.zone, ...more }));
  await eventually(async () => (await ask('SOA'))[0].rcode).toBe('NOERROR');
  return { running, port, profile, ask };
}

test("a refused transfer shows on the profile with its cause, until that address's next transfer", async () => {
  const { running, port, profile, ask } = await zoneService();
  const refusals = async () => (await operate(running, 'profiles show', { id: profile.id })).refusals;
  await ask('AXFR');
  await eventually(refusals).toMatchObject([{ address: '127.0.0.1', reason: 'not_allowed' }]);
  await overTcp(port, signed(query('AXFR', { name: profile.zone }), running.clock(), { name: profile.zone }));
  await eventually(refusals).toMatchObject([{ reason: 'bad_signature', why: expect.stringContaining('Paste') }]);
  await operate(running, 'profiles set', { id: profile.id, from: ['127.0.0.1'] });
  await eventually(async () => (await ask('AXFR'))[0].rcode).toBe('NOERROR');
  await eventually(refusals).toEqual([]);
});

test('a newer serial that the store never gave out is from a lost history, and gets the whole zone', async () => {
  const { running, profile, ask } = await zoneService();
  await operate(running, 'profiles set', { id: profile.id, from: ['127.0.0.1'] });
  await eventually(async () => (await ask('AXFR'))[0].rcode).toBe('NOERROR');
  const [serial] = recordsOf(await ask('SOA'));
  expect(recordsOf(await ask('IXFR', { serial: serial + 500 }))).toContain(`bad.test.${profile.zone} .`);
  // This is what a node finds when another node has written, and it has not yet followed.
  await running.store.write((session) => session.insert('serials', [{ serial: serial + 500, seq: 99 }]));
  expect(recordsOf(await ask('IXFR', { serial: serial + 500 }))).toEqual([serial + 500]);
});

test('a query with EDNS gets an answer with EDNS, and an unknown version gets BADVERS', async () => {
  const { port, profile } = await zoneService();
  const peer = await udpPeer();
  const opt = (more) => ({ type: 'OPT', name: '.', udpPayloadSize: 4096, ...more });
  const ask = (...additionals) => peer.ask(port, query('SOA', { name: profile.zone, additionals }));
  expect((await ask()).additionals).toEqual([]);
  expect(await ask(opt({ flags: 0x8000 }))).toMatchObject({
    answers: [{ type: 'SOA' }],
    additionals: [{ type: 'OPT', ednsVersion: 0, extendedRcode: 0, flag_do: true, udpPayloadSize: 1232 }],
  });
  expect(await ask(opt({ ednsVersion: 1 }))).toMatchObject({
    rcode: 'NOERROR',
    answers: [],
    additionals: [{ ednsVersion: 0, extendedRcode: 1 }],
  });
  expect((await ask(opt(), opt())).rcode).toBe('FORMERR');
});
