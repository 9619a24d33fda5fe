import { expect, test } from 'vitest';
import { changeProtection } from '../../src/operations/protect.js';
import { service } from '../support/service.js';

test('ranges count in lookups, and are listed less what is shared', async () => {
  const at = await service();
  const { skipped } = await at.add([
    '203.0.113.0/24',
    '2001:db8:1::/48',
    '198.51.100.7',
    '8.8.8.8',
    '8.0.0.0/7',
    '192.0.2.9/24',
    'bad.test',
  ]);
  expect(skipped.counts()).toEqual({ 'range wider than /10': 1, 'range with host bits set': 1 });
  await at.add(['198.51.100.8'], { source: 'secret', audience: 'internal' });
  await changeProtection(at.ingest, 'cdn', [{ kind: 'address', value: '203.0.113.64/26' }], 'add');
  await at.publish();
  const reputations = async () =>
    Promise.all(
      ['203.0.113.200', '2001:db8:1::5', '203.0.113.70', '203.0.114.1'].map(
        async (ip) => (await at.read(`/v1/threats/ip/${ip}`)).reputation,
      ),
    );
  expect(await reputations()).toEqual(['dangerous', 'dangerous', 'shared', 'unknown']);
  await at.restart();
  expect(await reputations()).toEqual(['dangerous', 'dangerous', 'shared', 'unknown']);

  const token = (await at.key('pro', 'list')).secret;
  const list = await at.call(`/v1/lists/addresses?token=${token}`);
  expect(list.text).toBe('198.51.100.7\n2001:db8:1::/48\n203.0.113.0/26\n203.0.113.128/25\n');
  expect(
    (await at.call('/v1/lists/addresses', token, { headers: { 'if-none-match': list.headers.etag } })).status,
  ).toBe(304);
  expect((await at.call('/v1/lists/addresses')).status).toBe(401);
  expect((await at.call('/v1/lists/addresses', (await at.key('free', 'list')).secret)).status).toBe(403);
  expect((await at.call('/blocklist.txt')).text).toBe('bad.test\n');
});

test('a lookup of a host that only a browser would take finds its listed parent', async () => {
  const at = await service();
  await at.add(['worse.test']);
  expect(await at.read(`/v1/threats/domain/${encodeURIComponent('https://!z!.worse.test/')}`)).toMatchObject({
    listed: true,
  });
});
