import { expect, test } from 'vitest';
import { MINUTE } from '../../src/core/time.js';
import { operate } from '../support/operate.js';
import { sensorOf } from '../support/sensors.js';
import { service } from '../support/service.js';

const TOOL = 'https://github.com/evil/tool/raw/main/a.exe';

async function withLinks(...lines) {
  const at = await service();
  await at.add(lines);
  function look(url) {
    // A caller with no key may ask only a few times a minute.
    at.pass(MINUTE);
    return at.call(`/v1/threats/url?url=${encodeURIComponent(url)}`);
  }
  return { ...at, look, matchOf: async (url) => (await look(url)).body.match };
}

test('a URL is listed for itself, for its host name or for its address', async () => {
  const { look, matchOf, add } = await withLinks(TOOL, 'bad.test', '203.0.113.0/28');
  await add(['203.0.113.99'], { source: 'attackers', type: 'exploit' });
  expect((await look('HTTP://ann:pw@GitHub.com:80/evil/x/../tool/raw/main/%61.exe#top')).body).toMatchObject({
    url: 'http://github.com/evil/tool/raw/main/a.exe',
    domain: 'github.com',
    listed: true,
    match: 'url',
    threat: { kind: 'url', value: 'http://github.com/evil/tool/raw/main/a.exe', domain: 'github.com', type: 'malware' },
    evidence: [{ source: 'operator' }],
  });
  expect(await matchOf('https://www.bad.test/any')).toBe('domain');
  expect(await matchOf('http://203.0.113.7:81/any')).toBe('address');
  for (const url of ['https://github.com/torvalds/linux', `${TOOL}?raw=1`, `${TOOL}2`, 'http://203.0.113.99/'])
    expect(await matchOf(url), url).toBeNull();
  for (const bad of ['', 'mailto:ann@example.org', 'http://']) expect((await look(bad)).status).toBe(400);
});

test('a bulk lookup gives each item the answer of its kind', async () => {
  const { call, operator } = await withLinks(TOOL, '203.0.113.7');
  const body = JSON.stringify({ items: [TOOL, 'github.com', '203.0.113.7'] });
  expect((await call('/v1/threats/lookup', operator, { method: 'POST', body })).body.data).toMatchObject([
    { match: 'url' },
    { domain: 'github.com', listed: false },
    { ip: '203.0.113.7', listed: true },
  ]);
});

test("a platform's own page is held, and listing it takes a confirmation of its own", async () => {
  const at = await withLinks('https://github.com/login', 'https://www.paypal.com/files/setup.exe');
  expect(await at.listed('internal', 'url')).toEqual([]);
  const { data } = await operate(at, 'review list', { kind: 'url', all: true });
  expect(data.map(({ reason }) => reason).sort()).toEqual(['doubtful page', 'own page']);
  await expect(operate(at, 'review confirm', { domains: ['https://github.com/login'] })).rejects.toThrow(/all users/);
  await operate(at, 'review confirm', { domains: ['https://www.paypal.com/files/setup.exe'] });
  expect(await at.matchOf('https://www.paypal.com/files/setup.exe')).toBe('url');
  expect(await at.matchOf('https://www.paypal.com/')).toBeNull();
});

test('an allow of a host covers its URLs, and an allow of a URL leaves its neighbours listed', async () => {
  const at = await withLinks(TOOL, `${TOOL}.zip`, 'https://www.small.test/a');
  await operate(at, 'allow', { domain: TOOL });
  await operate(at, 'allow', { domain: 'small.test' });
  expect([await at.listed(), await at.listed('internal', 'url')]).toEqual([
    [],
    ['http://github.com/evil/tool/raw/main/a.exe.zip'],
  ]);
  await operate(at, 'allow --remove', { domain: 'small.test' });
  expect(await at.matchOf('https://www.small.test/a')).toBe('url');
});

test("a sensor's URL is stored without the victim, and a looked-up URL is not logged", async () => {
  const at = await withLinks('other.test');
  const { send } = await sensorOf(at);
  await send({
    reports: [{ url: 'https://ann:pw@lure.test/in?to=ann@example.org#ann', type: 'phishing', confidence: 1 }],
  });
  await at.publish();
  expect([await at.listed(), await at.listed('internal', 'url')]).toEqual([
    ['lure.test', 'other.test'],
    ['http://lure.test/in'],
  ]);
  expect(await at.matchOf('https://lure.test/in?to=bob@example.org')).toBe('url');
  await at.look('http://[private-link');
  expect(at.logged.join()).not.toMatch(/bob|private-link/);
});

test('the lists of URLs are for paid plans, and leave out what a profile allows', async () => {
  const at = await withLinks(TOOL, 'https://small.test/a');
  const profile = await operate(at, 'profiles add', { name: 'office' });
  await operate(at, 'profiles allow', { id: profile.id, domain: 'small.test' });
  expect((await at.call(`/v1/lists/urls?token=${profile.token}`)).text).toBe(
    'http://github.com/evil/tool/raw/main/a.exe\n',
  );
  const free = (await at.key('free', 'list')).secret;
  for (const format of ['urls', 'ublock', 'squid', 'rspamd']) {
    expect((await at.call(`/v1/lists/${format}`, at.operator)).text).toContain('small');
    expect([
      (await at.call(`/v1/lists/${format}`)).status,
      (await at.call(`/v1/lists/${format}`, free)).status,
    ]).toEqual([401, 403]);
  }
});
