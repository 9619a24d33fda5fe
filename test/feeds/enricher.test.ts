import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { decode, encode } from 'dns-packet';
import { expect, onTestFinished, test } from 'vitest';
import { consume } from '../../src/consumers/consumer.js';
import { ENRICHMENT, Enricher } from '../../src/consumers/enricher.js';
import { DAY } from '../../src/core/time.js';
import { allow } from '../../src/operations/allow.js';
import { service } from '../support/service.js';
import { names } from '../support/temp.js';

test('listed names are resolved newest first, at the set rate, once a week', async () => {
  const asked = [];
  const socket = createSocket('udp4', (message, { port }) => {
    const { id, questions } = decode(message);
    const [{ name, type }] = questions;
    if (type === 'A') asked.push(name);
    const answers = type === 'A' ? [{ name, type, data: name === 'new.bad.test' ? '203.0.113.7' : '0.0.0.0' }] : [];
    socket.send(encode({ id, type: 'response', questions, answers }), port, '127.0.0.1');
  });
  await once(socket.bind(0, '127.0.0.1'), 'listening');
  onTestFinished(() => socket.close());
  const { add, ingest, read, pass } = await service();
  const turn = async () => {
    await consume(ingest.store, ENRICHMENT);
    // A new one each time, as after a restart.
    await new Enricher(ingest, `127.0.0.1:${socket.address().port}`, 2).turn();
    return asked.splice(0).sort();
  };

  await add([...names(4), 'github.com']);
  expect(await turn()).toEqual(['n2.bad.test', 'n3.bad.test']);
  await add(['new.bad.test']);
  expect(await turn()).toEqual(['n1.bad.test', 'new.bad.test']);
  expect(await turn()).toEqual(['n0.bad.test']);
  expect(await read('/v1/threats/ip/203.0.113.7')).toMatchObject({ reputation: 'suspicious', threat_count: 1 });
  expect((await read('/v1/threats/stats')).unique_ips).toBe(1);
  pass(DAY);
  expect(await turn()).toEqual([]);
  pass(7 * DAY);
  await allow(ingest, 'new.bad.test');
  expect([...(await turn()), ...(await turn()), ...(await turn())].sort()).toEqual(names(4));
});
