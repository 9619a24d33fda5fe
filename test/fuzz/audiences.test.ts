import fc from 'fast-check';
import { expect, test } from 'vitest';
import { followWatches } from '../../src/consumers/watches.js';
import { ENDPOINTS } from '../../src/contract/dashboard/endpoints.js';
import { PAGES } from '../../src/contract/dashboard/pages.js';
import { blockLinkKey, blockLinkToken } from '../../src/core/block-link.js';
import { DEFAULT_POLICY } from '../../src/core/policy.js';
import { THREAT_TYPES } from '../../src/core/threat.js';
import { DAY, HOUR, MINUTE } from '../../src/core/time.js';
import { subscribe as addFeeds, chooseFromCatalogue, subscriptionTo } from '../../src/feeds/subscriptions.js';
import { learnCampaigns } from '../../src/ingest/campaigns/learn.js';
import { importSource, withdrawSource } from '../../src/ingest/sources.js';
import { submit } from '../../src/ingest/submit.js';
import { runMaintenance } from '../../src/jobs/maintenance.js';
import { allow, removeAllow } from '../../src/operations/allow.js';
import { reportAsVisitor } from '../../src/operations/visitor-report.js';
import { storedReputation } from '../../src/publish/stored-address.js';
import { ROUTES } from '../../src/serve/http/routes/index.js';
import { findSource } from '../../src/store/sources.js';
import { readState } from '../../src/store/state.js';
import { fuzz, PATIENT } from '../support/fuzz.js';
import { operate } from '../support/operate.js';
import { dropHistory } from '../support/retention.js';
import { sensorOf } from '../support/sensors.js';
import { service, subscribe } from '../support/service.js';
import { eventually } from '../support/world.js';
import { endpoint, OUTSIDE, outsideWorld } from '../webhooks/endpoint.js';
import {
  ADDRESSES,
  COLLECTIONS,
  COUNTED,
  EVERY_KIND,
  FAMILIES,
  ITEMS,
  json,
  MISP_FOLDERS,
  NAMES,
  PLAYED,
  PROBES,
  RANGES,
  RESOLVED,
  UNRELATED,
  URLS,
} from './audience-probes.js';

test('every route is probed for internal data, is for operators alone, or reads no threats', () => {
  // /v1/account and the dashboard's /app/own run the same operations as /v1.
  const names = ROUTES.filter(({ access, path }) => access !== 'admin' && !path.startsWith('/app/admin/')).map(
    ({ method, path }) => `${method} ${path.replace(/^\/(?:app\/own|v1\/account)\//, '/v1/')}`,
  );
  const unaccounted = names.filter(
    (name) =>
      !(name in PROBES || [...PLAYED, ...RESOLVED, ...COUNTED].includes(name) || ENDPOINTS[name]?.who === 'operator') &&
      !PAGES.some((page) => name === `GET ${page}`) &&
      !UNRELATED.some((pattern) => pattern.test(name)),
  );
  expect(unaccounted).toEqual([]);
});

const name = fc.constantFrom(...NAMES);
const claim = fc.record({
  subject: fc.oneof(
    { weight: 6, arbitrary: name },
    { weight: 4, arbitrary: fc.constantFrom(...ADDRESSES, ...RANGES, ...URLS) },
  ),
  type: fc.constantFrom(...THREAT_TYPES),
  confidence: fc.constantFrom(0.3, 0.5, 0.8, 1),
  addresses: fc.subarray(ADDRESSES, { maxLength: 2 }),
  age: fc.constantFrom(0, HOUR, 400 * DAY),
  lasts: fc.constantFrom(undefined, undefined, undefined, -1, 2 * DAY),
  family: fc.constantFrom(undefined, ...FAMILIES),
  tags: fc.subarray(['one', 'two']),
});
const seen = fc.record({ domain: name, ips: fc.subarray(ADDRESSES, { maxLength: 1 }) });
const action = fc.oneof(
  { weight: 4, arbitrary: fc.record({ source: fc.constantFrom('first', 'second'), claim }) },
  { weight: 4, arbitrary: fc.record({ sensor: fc.constantFrom('own', 'member', 'other'), claim, seen }) },
  { weight: 2, arbitrary: fc.record({ wait: fc.constantFrom(MINUTE, 23 * HOUR, 8 * DAY, 20 * DAY) }) },
  { weight: 1, arbitrary: fc.record({ toggle: fc.constantFrom(...NAMES, ADDRESSES[0], URLS[0]) }) },
  { weight: 3, arbitrary: fc.record({ secret: fc.constant(true), source: fc.constant('secret'), claim }) },
  {
    weight: 3,
    arbitrary: fc.record({ secret: fc.constant(true), source: fc.constant('first'), tlp: fc.constant('amber'), claim }),
  },
  { weight: 3, arbitrary: fc.record({ secret: fc.constant(true), sensor: fc.constant('inside'), claim, seen }) },
  { weight: 2, arbitrary: fc.record({ secret: fc.constant(true), reported: name }) },
  { weight: 1, arbitrary: fc.record({ secret: fc.constant(true), withdraw: fc.constant('secret') }) },
);

async function newCursor({ call, clock }) {
  return { cursor: (await call('/blocklist.txt')).headers['x-reefbell-cursor'], cursorTime: clock() };
}

async function site() {
  const running = await service({ trustProxy: ['127.0.0.1/32'] });
  for (const source of ['first', 'second'])
    await running.ingest.transactions.run((transaction) => importSource(transaction, source));
  const sensors = {
    own: await sensorOf(running, { hourlyListings: 1 }),
    member: await sensorOf(running, { email: 'ann@example.org' }),
    other: await sensorOf(running, { email: 'bob@example.org' }),
  };
  const profile = (await running.call('/v1/profiles', running.operator, json({ name: 'site' }))).body;
  await running.call(`/v1/profiles/${profile.id}/allows/x.b.test`, running.operator, { method: 'PUT' });
  const bobsProfile = await operate(running, 'profiles add', { name: 'bob', email: 'bob@example.org' });
  await operate(running, 'sensors tie', { id: sensors.other.sensor.id, profile: bobsProfile.id });
  const { id: profileId } = await operate(running, 'profiles add', { name: 'inside' });
  const linkKey = blockLinkKey((await readState(running.store)).cookieKey, profileId);
  const secrets = {
    bob: (await running.key('free', 'live', 'bob@example.org')).secret,
    profile: profile.token,
    key: running.operator,
    list: (await running.key('free', 'list')).secret,
    member: sensors.member.token,
    ann: (await running.key('enterprise', 'live', 'ann@example.org')).secret,
  };

  const stream = await subscribe(`${running.url()}/v1/threats/feed?events=all&updates=true&${EVERY_KIND}`, secrets.key);
  for (const domain of ['monex.example', 'kit.example', 'b.example'])
    await running.call(`/v1/watched/${domain}`, secrets.ann, { method: 'PUT' });
  const hook = await endpoint(OUTSIDE);
  await running.call('/v1/webhooks', secrets.ann, json({ url: hook.url, kind: ['domain', 'url', 'address'] }));
  return {
    ...running,
    hook,
    sensors,
    secrets,
    profile,
    bobsProfile,
    linkFor: (domain) => blockLinkToken(linkKey, { profileId, domain, via: domain, reason: 'listed', type: 'botnet' }),
    ...(await newCursor(running)),
    stream,
    allowed: new Set(),
    givenOpenly: new Set(),
    appeals: [],
    receipts: [],
    calls: 0,
  };
}

async function act(at, { source, sensor, claim, seen, tlp, toggle, withdraw, reported, secret }) {
  const { ingest, clock, store } = at;
  const { subject, age = 0, lasts, family, tags, addresses, ...rest } = claim ?? {};

  const [firstSeen, validUntil] = [clock() - age, lasts && clock() + lasts];
  // A stricter marking of a name that the source has given openly would rightly take that name from the public.
  if (tlp && at.givenOpenly.has(`${source} ${subject}`)) return;
  if (source) {
    if (!tlp) at.givenOpenly.add(`${source} ${subject}`);
    const context = { families: family ? [family] : [], tags, references: [] };
    const report = {
      ...rest,
      subject,
      addresses: NAMES.includes(subject) ? addresses : [],
      firstSeen,
      validUntil,
      context,
      tlp,
    };
    await ingest.transactions.run(async (transaction) =>
      submit(transaction, await importSource(transaction, source, source === 'secret' ? 'internal' : undefined), [
        report,
      ]),
    );
  } else if (sensor) {
    const times = { seen_at: new Date(firstSeen), valid_until: validUntil && new Date(validUntil) };
    const reports = [
      { ...rest, ...times, [URLS.includes(subject) ? 'url' : 'domain']: subject, ips: addresses, family, tags },
    ];
    const { text } = await at.sensors[sensor].send({
      reports,
      blocks: [{ domain: seen.domain, count: 2 }],
      answers: [seen],
    });
    if (!secret) at.receipts.push(text);
  } else if (reported) {
    await reportAsVisitor(ingest, { subject: reported, type: 'phishing' });
  } else if (toggle) {
    await (at.allowed.has(toggle) ? removeAllow : allow)(ingest, toggle);
    if (!at.allowed.delete(toggle)) at.allowed.add(toggle);
  } else if (withdraw && (await findSource(store, withdraw)))
    await withdrawSource(ingest, await findSource(store, withdraw));
}

/** Ids, cursors and secrets may differ. */
function masked(text) {
  return text
    .replace(/\b(?:thr|app|prf|sen|alr)_\w+/g, 'ID')
    .replace(/[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|Reefbell [0-9a-f]{10}/g, 'ID')
    .replace(/[-\d]{10}T[:\d]{8}\.\d{6}Z/g, 'CURSOR')
    .replace(/\b[0-9a-f]{8}-\d+\b|(?<=")[sam]\d+(?:-[0-9a-f]*)?(?=")/g, 'CURSOR')
    .replace(/"id":\d+/g, 'ID')
    .replace(/~[0-9a-f]{20}$|"(?:version|orders)":"[0-9a-f]{16}"/g, 'ID')
    .replace(/"token":"[^"]+"/, 'TOKEN');
}

test('a cursor is masked in the same way whatever its random tag is', () => {
  // The tag a1234567 also has the shape of an alert's cursor.
  for (const tag of ['a1234567', 'b1234567', '12345678', 'abcdefab'])
    expect(masked(`{"cursor":"${tag}-5"}`)).toBe('{"cursor":"CURSOR"}');
});

async function publicOutputs(at) {
  const outputs = { receipts: at.receipts };
  [at.indicators, at.events] = [{}, {}];
  for (const collection of COLLECTIONS) {
    const { objects = [] } = JSON.parse((await at.call(`${collection}manifest/`, at.secrets.key)).text);
    at.indicators[collection] = objects.slice(-2).map(({ id }) => id);
  }
  for (const folder of MISP_FOLDERS) at.events[folder] = Object.keys(await at.read(`${folder}manifest.json`));
  for (const probe of Object.values(PROBES)) {
    for (const [index, [path, who, init]] of probe(at).entries()) {
      // A new address each time, so that no limit hides an answer. A bouncer is known by its address.
      const address = path.startsWith('/crowdsec/') ? '10.1.0.1' : `10.0.${++at.calls >> 8}.${at.calls & 255}`;
      const headers = { 'x-forwarded-for': address, 'x-reefbell-dashboard': '1', origin: at.url() };
      const { status, text, body, headers: got } = await at.call(path, at.secrets[who], { ...init, headers });
      expect([200, 400, 403, ...(path.includes('/watch/evidence/') ? [404] : [])], path).toContain(status);
      if (body?.token) at.appeals.push(body.token);
      outputs[`${masked(path)} ${index}`] = [status, masked(text), got['last-modified'], got.etag];
    }
  }
  return outputs;
}

async function play(actions) {
  const [plain, mixed] = [await site(), await site()];
  mixed.sensors.inside = await sensorOf(mixed, { audience: 'internal' });
  await addFeeds(mixed.ingest, [subscriptionTo(chooseFromCatalogue('threatfox')[0], 'http://127.0.0.1:9')], {
    delay: 1000 * DAY,
  });

  for (const [index, step] of actions.entries()) {
    for (const at of [plain, mixed]) {
      if (at === mixed || !step.secret) await act(at, step);
      at.pass(step.wait ?? 0);
      await runMaintenance(at.ingest);
      if (step.wait) await dropHistory(at.ingest, undefined, 1000 * DAY);
      await followWatches(at.ingest);
      if (index % 15 === 14) await learnCampaigns(at.ingest, 'now');
      await at.publish();
      // The server's own retention job may run at any moment, and rightly ends cursors that are 30 days old.
      if (at.clock() - at.cursorTime > 29 * DAY) Object.assign(at, await newCursor(at));
    }
    if (index % 15 === 14) expect(await publicOutputs(mixed)).toEqual(await publicOutputs(plain));
  }

  const events = ({ stream }) =>
    stream
      .frames()
      .filter(({ data }) => data)
      .map(({ event, data }) => masked(`${event} ${data}`));
  // Where a batch ends, and how many repeats an alert has by then, is a matter of timing.
  const deliveries = ({ hook }) => ({
    threats: hook
      .bodies()
      .flatMap(({ type, data }) => data.threats?.map((threat) => masked(type + JSON.stringify(threat))) ?? []),
    alerts: hook.alerts().map(({ domain, type, outcome, families }) => [domain, type, outcome, families]),
  });
  for (const at of [plain, mixed]) {
    await at.add(['last.test'], { source: 'second' });
    await at.sensors.member.send({ blocks: [{ domain: 'last.test', count: 1 }] });
    await eventually(() => at.hook.domains()).toContain('last.test');
    await eventually(() => at.hook.alerts().at(-1)?.domain).toBe('last.test');
    await eventually(() => at.stream.domains()).toContain('last.test');
  }
  expect(events(mixed)).toEqual(events(plain));
  expect(deliveries(mixed)).toEqual(deliveries(plain));
  expect(await mixed.threats('internal')).not.toEqual(await mixed.threats('public'));

  // The index that has followed all this answers as one does that is loaded afresh, for the internal audience too.
  await mixed.account('enterprise@example.org', { audience: 'internal' });
  await mixed.publish();
  const ask = async () => (await mixed.call('/v1/threats/lookup', mixed.operator, json({ items: ITEMS }))).body;
  const followed = await ask();
  await mixed.restart();
  expect(await ask()).toEqual(followed);
  for (const ip of ADDRESSES)
    expect(followed.data).toContainEqual(await storedReputation(mixed.store, ip, DEFAULT_POLICY, mixed.clock()));
  for (const at of [plain, mixed]) await at.stop();
}

test('a service with internal evidence tells the public exactly what one without it does', PATIENT, async () => {
  await outsideWorld();
  await fuzz(4, fc.asyncProperty(fc.array(action, { minLength: 60, maxLength: 60 }), play), { endOnFailure: true });
});
