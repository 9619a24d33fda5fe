import { expect, test } from 'vitest';
import { Client } from '../../src/client/index.js';
import { reefbell } from '../support/command.js';
import { lacksCorpus } from '../support/needs.js';
import { operate } from '../support/operate.js';
import { expectValidStix, sharingService } from '../support/sharing.js';
import { tempFile } from '../support/temp.js';
import { eventually, world } from '../support/world.js';
import { endpoint } from '../webhooks/endpoint.js';

const LISTED = {
  url: ["http://github.com/evil/tool/it's.exe", 'http://small.test/a?b=c,d'],
  address: ['2001:db8::/48', '203.0.113.7'],
};

async function origin() {
  const at = await sharingService();
  await at.add(Object.values(LISTED).flat());
  await at.publish();
  return at;
}

test.each([
  ['url', 'TAXII', '/taxii2/root/collections/urls/'],
  ['address', 'TAXII', '/taxii2/root/collections/addresses/'],
  ['url', 'MISP', '/misp/urls/manifest.json'],
  ['address', 'MISP', '/misp/addresses/manifest.json'],
])('a follower gets each %s over %s, and its removal', async (kind, way, path) => {
  const [at, follower] = [await origin(), await sharingService()];
  const pull = await follower.follow(at, way, at.operator, path);
  await pull();
  expect([await follower.listed('public', kind), await follower.listed()]).toEqual([LISTED[kind], []]);
  await operate(at, 'allow', { domain: LISTED[kind][0] });
  await at.publish();
  await pull();
  expect(await follower.listed('public', kind)).toEqual(LISTED[kind].slice(1));
});

test.each(['jsonl', 'csv', 'stix'])('an export of URLs and addresses as %s can be imported again', async (format) => {
  const [at, other] = [await origin(), await world()];
  await other.add((await at.call(`/v1/export?format=${format}&kind=url,address`, at.operator)).text);
  expect({ url: await other.listed('public', 'url'), address: await other.listed('public', 'address') }).toEqual(
    LISTED,
  );
});

test.skipIf(lacksCorpus())('their indicators are valid STIX', async () => {
  const at = await origin();
  for (const alias of ['urls', 'addresses'])
    expectValidStix((await at.get(`/taxii2/root/collections/${alias}/objects/`)).body.objects);
});

test('a webhook gets the kinds that it names, and domains if it names none', async () => {
  const [at, usual, named] = [await sharingService(), await endpoint(), await endpoint()];
  await operate(at, 'webhooks add', { url: usual.url });
  await operate(at, 'webhooks add', { url: named.url, kind: ['url', 'address'] });
  await at.add(Object.values(LISTED).flat());
  const sent = (hook) =>
    hook
      .bodies()
      .flatMap(({ data }) => data.threats.map(({ value, domain }) => value ?? domain))
      .sort();
  await eventually(() => [sent(usual), sent(named)]).toEqual([['small.test'], [...LISTED.address, ...LISTED.url]]);
});

test('the commands and the client take URLs and addresses', async () => {
  const { json, run, serve } = reefbell();
  expect(await json('import', tempFile(Object.values(LISTED).flat().join('\n')), '--type', 'malware')).toMatchObject({
    urls: 2,
    addresses: 2,
  });
  const exported = (await run(['export', '--kind', 'address'])).stdout.trim().split('\n');
  expect(exported.map((line) => JSON.parse(line).value).sort()).toEqual(LISTED.address);
  expect(await json('webhooks', 'add', (await endpoint()).url, '--kind', 'url,address')).toMatchObject({
    kind: ['url', 'address'],
  });
  const { url, key } = await serve();
  const client = new Client({ server: url, key });
  expect(await client.url(LISTED.url[1])).toMatchObject({ match: 'url' });
  expect((await client.recent({ kind: 'url' })).data.map(({ value }) => value).sort()).toEqual(LISTED.url);
});
