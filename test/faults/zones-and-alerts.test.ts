import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { freePort } from '../../harness/ports.js';
import { overTcp, query } from '../dns/support.js';
import { reefbell } from '../support/command.js';
import { sensorToken } from '../support/reports.js';
import { call } from '../support/service.js';
import { names, tempFile } from '../support/temp.js';
import { eventually } from '../support/world.js';

const KILLS = Number(process.env.REEFBELL_KILLS ?? 10);
const patient = { timeout: 60_000 + 30_000 * KILLS };
const moments = fc.sample(fc.noBias(fc.nat(400)), { seed: 8, numRuns: Math.ceil(KILLS * 0.4) });

/** Repeats each step, side by side with the others, and kills the server a while after each has got through once. */
async function killDuring(server, delay, steps) {
  let isDead = false;
  const done = steps.map(() => 0);
  const loops = steps.map(async (step, at) => {
    while (!isDead) if (await step()) done[at]++;
  });
  const killing = (async () => {
    await eventually(() => Math.min(...done)).toBeGreaterThan(0);
    await sleep(delay);
    server.child.kill('SIGKILL');
    await server.exit;
  })().finally(() => {
    isDead = true;
  });
  await Promise.all([killing, ...loops]);
}

async function operatorKey(cli, ...flags) {
  const made = await cli.json('keys', 'create', '--email', 'op@example.org');
  await cli.json('accounts', 'set', 'op@example.org', '--operator');
  return flags.length > 0 ? cli.json('keys', 'create', '--email', 'op@example.org', ...flags) : made;
}

/** False if no answer came. */
async function send(url, key, path, method, body) {
  const answer = await call(url + path, key, { method, body: JSON.stringify(body) }).catch(() => undefined);
  if (answer) expect(answer, answer.text).toMatchObject({ status: 200 });
  return answer !== undefined;
}

/** A secondary's copy. It drops a transfer that is cut off, and checks every other against what it has. */
function secondary(port, zone) {
  const copy = { serial: undefined, records: new Set(), differences: 0, removals: 0 };
  async function transfer() {
    const asked = query(copy.serial === undefined ? 'AXFR' : 'IXFR', { name: zone, serial: copy.serial });
    const messages = await overTcp(port, asked).catch(() => []);
    expect(messages.filter(({ rcode }) => rcode !== 'NOERROR')).toEqual([]);
    const records = messages.flatMap(({ answers }) => answers);
    const [serial, ...serials] = records.filter(({ type }) => type === 'SOA').map(({ data }) => data.serial);
    if (serial === undefined) return false;
    expect(serial).toBeGreaterThanOrEqual(copy.serial ?? 0);
    if (serial === copy.serial) return true;
    const expected = copy.serial === undefined ? [serial] : [copy.serial, serial, serial];
    expect(serials).toEqual(expected.slice(0, serials.length));
    if (copy.serial !== undefined) expect(records[1]?.type).not.toBe('NS');
    if (serials.length < expected.length) return false;

    let isRemoval = false;
    for (const { type, name, data } of records) {
      if (type === 'SOA') isRemoval = data.serial !== serial;
      if (type !== 'CNAME') continue;
      expect(copy.records.has(name), name).toBe(isRemoval);
      copy.records[isRemoval ? 'delete' : 'add'](name);
      if (isRemoval) copy.removals++;
    }
    if (copy.serial !== undefined) copy.differences++;
    copy.serial = serial;
    return true;
  }
  return Object.assign(copy, { transfer });
}

test('killed while names change, its serials never go back and a secondary ends with the zone', patient, async () => {
  const cli = reefbell();
  const token = await sensorToken(cli);
  const { key } = await operatorKey(cli, '--admin');
  const { id, zone } = await cli.json('profiles', 'add', 'office', '--from', '127.0.0.1/32');
  const port = await freePort();
  const serve = () => cli.serve(['--dns', `127.0.0.1:${port}`]);
  const copy = secondary(port, zone);
  let [batches, entries] = [0, 0];

  // Each batch lists names, one of them deep enough to need a filler, and ends some of the batch before.
  const namesOf = (batch) => [...names(8, `b${batch}-`), `x.y.b${batch}-0.bad.test`];
  async function report(url) {
    const ended = namesOf(batches - 1).filter((_, at) => at % 3 === batches % 3);
    const reports = [
      ...namesOf(batches).map((domain) => ({ domain, type: 'botnet' })),
      ...ended.map((domain) => ({ domain, type: 'botnet', valid_until: '2020-01-01T00:00:00Z' })),
    ];
    return (await send(url, token, '/v1/reports', 'POST', { batch_id: `${batches}`, reports })) && ++batches;
  }
  async function changeProfile(url) {
    const entry = entries % 2 ? `allows/b${entries}-4.bad.test` : `blocks/own${entries}.test`;
    await sleep(entries < 900 ? 50 : 500);
    if (entries >= 900) return true;
    return (await send(url, key, `/v1/admin/profiles/${id}/${entry}`, 'PUT', {})) && ++entries;
  }

  for (const delay of moments) {
    const { url, ...server } = await serve();
    await eventually(async () => (await call(`${url}/readyz`)).status).toBe(200);
    await killDuring(server, delay, [() => report(url), () => changeProfile(url), copy.transfer]);
  }
  const { url } = await serve();
  await report(url);
  const fresh = secondary(port, zone);
  await fresh.transfer();
  await eventually(() => copy.transfer().then(() => copy.serial)).toBe(fresh.serial);
  expect(copy.records).toEqual(fresh.records);
  expect(fresh.records).toContain(`y.b${batches - 1}-0.bad.test.${zone}`);
  expect(Math.min(copy.differences, copy.removals)).toBeGreaterThan(0);
});

test('killed while sensors send hits, it counts each hit once and has each alert once', patient, async () => {
  const cli = reefbell();
  const listed = names(200);
  await cli.json('import', tempFile(listed.join('\n')), '--type', 'botnet');
  const { key } = await operatorKey(cli);
  const sensors = [];
  for (const name of ['one', 'two']) sensors.push({ ...(await cli.json('sensors', 'add', name)), acknowledged: 0 });
  const hitsOf = (batch) => [
    { domain: listed[0], outcome: 'blocked', count: 3, client_numbers: [batch + 1] },
    { domain: `www.${listed[batch % listed.length]}`, outcome: 'reached', count: 1, client_numbers: [1] },
  ];
  const post = (url, { token }, batch) =>
    send(url, token, '/v1/reports', 'POST', { batch_id: `${batch}`, hits: hitsOf(batch) });
  async function postNext(url, sensor) {
    await sleep(5);
    return (await post(url, sensor, sensor.acknowledged)) && ++sensor.acknowledged;
  }
  // A sensor sends a batch again if it had no answer, or died before it could note the answer.
  async function restart() {
    const server = await cli.serve();
    for (const sensor of sensors) if (sensor.acknowledged > 0) await post(server.url, sensor, sensor.acknowledged - 1);
    return server;
  }

  for (const delay of moments) {
    const server = await restart();
    const steps = sensors.map((sensor) => () => postNext(server.url, sensor));
    await killDuring(server, delay, steps);
  }
  const { url } = await restart();
  for (const sensor of sensors) await postNext(url, sensor);

  const { data, more } = (await call(`${url}/v1/alerts?limit=1000`, key)).body;
  const expected = sensors.flatMap(({ id, acknowledged }) => [
    `${id} ${listed[0]} blocked ${3 * acknowledged} ${Math.min(acknowledged, 10_000)}`,
    ...listed
      .slice(0, acknowledged)
      .map((domain, at) => `${id} ${domain} reached ${Math.ceil((acknowledged - at) / listed.length)} 1`),
  ]);
  const lines = data.map((alert) =>
    [alert.sensor, alert.domain, alert.outcome, alert.count, alert.client_count].join(' '),
  );
  expect([lines.sort(), more]).toEqual([expected.sort(), false]);
  expect(new Set(data.map(({ id }) => id)).size).toBe(data.length);
});
