// Which unlisted names count as work. Lookups through the server's own resolver are in test/resolver/first-day.test.ts.

import { expect, test } from 'vitest';
import { DAY } from '../../src/core/time.js';
import { protect } from '../../src/ingest/protect.js';
import { sweepGuard } from '../../src/ingest/sweep.js';
import { runMaintenance } from '../../src/jobs/maintenance.js';
import { reportAsVisitor } from '../../src/operations/visitor-report.js';
import { addAskedNames, MOST_ASKED_BY_A_SITE } from '../../src/store/asked-names.js';
import { reefbell } from '../support/command.js';
import { operate } from '../support/operate.js';
import { sensorOf } from '../support/sensors.js';
import { service } from '../support/service.js';
import { tempFile } from '../support/temp.js';

async function reviewed() {
  const at = await service();
  const run = (name, input = {}) => operate(at, name, input);
  /** The default view, page by page. The overview must count the same names. */
  async function waiting() {
    const rows = [];
    for (let page = { more: true }; page.more; rows.push(...page.data))
      page = await run('review list', { after: page.next, limit: 2 });
    const { held, hints } = (await run('overview')).review;
    const weak = rows.filter(({ reason }) => reason === 'weak').length;
    expect({ held, hints }).toEqual({ held: rows.length - weak, hints: weak });
    return rows.map(({ domain, waits_because }) => `${domain} ${waits_because}`);
  }
  const report = (subject) => reportAsVisitor(at.ingest, { subject, type: 'phishing', reason: 'It looks fake.' });
  return { ...at, run, waiting, report };
}

test("one source's held and weak names are no work, but every search finds them and they can be decided", async () => {
  const { add, run, waiting, listed } = await reviewed();
  await add(['a.google.com', 'b.google.com', 'school.ac.uk']);
  await add('domain,confidence\nfaint.test,0.2', { source: 'faint' });
  expect(await waiting()).toEqual([]);
  const found = async (input) => (await run('review list', input)).data.map(({ domain }) => domain).sort();
  expect(await found({ all: true })).toEqual(['a.google.com', 'b.google.com', 'faint.test', 'school.ac.uk']);
  expect(await found({ q: 'google' })).toEqual(['a.google.com', 'b.google.com']);
  expect(await found({ q: 'google', all: false })).toEqual([]);
  expect(await found({ reason: 'institution' })).toEqual(['school.ac.uk']);
  expect((await run('review list', { source: 'faint' })).data).toMatchObject([{ waits_because: null }]);
  expect(await run('held list')).toHaveLength(3);

  await run('review confirm', { domains: ['faint.test', 'a.google.com'] });
  await run('review dismiss', { domains: ['b.google.com'] });
  expect([await listed(), await found({ dismissed: true })]).toEqual([
    ['a.google.com', 'faint.test'],
    ['b.google.com'],
  ]);
});

test('a name waits while two sources disagree with the guard, unless it was dismissed or allowed', async () => {
  const { add, run, waiting } = await reviewed();
  const names = ['a.google.com', 'b.google.com', 'c.google.com'];
  await add(names);
  await add('domain,confidence\na.google.com,0.2', { source: 'faint' });
  expect(await waiting()).toEqual([]);
  await run('review dismiss', { domains: ['b.google.com'] });
  await run('allow', { domain: 'c.google.com' });
  await add(names, { source: 'second' });
  expect(await waiting()).toEqual(['a.google.com disagreement']);
  await run('sources remove', { name: 'second' });
  expect(await waiting()).toEqual([]);
});

test("a sensor's report is work from its approval to its revocation", async () => {
  const at = await reviewed();
  await at.add(['a.google.com']);
  const { sensor, send } = await sensorOf(at, { email: 'ann@example.org', status: 'pending' });
  await send({ reports: ['a.google.com', 'odd.test'].map((domain) => ({ domain, type: 'malware' })) });
  expect(await at.waiting()).toEqual([]);
  await at.run('sensors approve', { id: sensor.id });
  expect(await at.waiting()).toEqual(['a.google.com sensor', 'odd.test sensor']);
  await at.run('sensors revoke', { id: sensor.id });
  expect(await at.waiting()).toEqual([]);
});

test("a visitor's report makes a held name work until the report ends, and never prolongs a release", async () => {
  const at = await reviewed();
  await at.add(['a.google.com', 'b.google.com']);
  for (const name of ['a.google.com', 'b.google.com', 'unreported.google.com', 'new.test']) await at.report(name);
  expect(await at.waiting()).toEqual(['b.google.com visitor', 'a.google.com visitor', 'new.test visitor']);
  await at.run('held release', { domain: 'b.google.com' });
  expect(await at.run('held releases')).toMatchObject([{ sources: ['list'] }]);
  at.pass(15 * DAY);
  await runMaintenance(at.ingest);
  expect([await at.waiting(), await at.run('held list')]).toMatchObject([[], [{ domain: 'a.google.com' }]]);
});

test('a name that a new protection list takes off the list is work only if a site had asked for it lately', async () => {
  const at = await reviewed();
  await at.add(['asked.test', 'quiet.test']);
  const { send } = await sensorOf(at);
  await send({ hits: [{ domain: 'asked.test', outcome: 'blocked', count: 1, client_numbers: [1] }] });
  await protect(
    at.ingest,
    'mine',
    ['asked.test', 'quiet.test'].map((value) => ({ kind: 'site', value })),
    'add',
  );
  await sweepGuard(at.ingest);
  expect(await at.waiting()).toEqual(['asked.test asked']);
  expect((await at.run('review list', { reason: 'was listed' })).data).toHaveLength(2);
  at.pass(15 * DAY);
  expect(await at.waiting()).toEqual([]);
});

test("one site's lookups can't fill the queue, or push out another site's", async () => {
  const at = await reviewed();
  const names = Array.from({ length: MOST_ASKED_BY_A_SITE + 50 }, (_, number) => `h${number}.google.com`);
  await at.add([...names, 'other.google.com']);
  const [greedy, other] = [(await sensorOf(at)).sensor.id, (await sensorOf(at)).sensor.id];
  const now = at.clock();
  const asked = [
    { domain: 'other.google.com', sensorId: other, lastAt: now - DAY },
    ...names.map((domain, age) => ({ domain, sensorId: greedy, lastAt: now - age })),
  ];
  await at.write((session) => addAskedNames(session, asked, now));
  expect((await at.run('overview')).review.held).toBe(MOST_ASKED_BY_A_SITE + 1);
  await at.run('sensors revoke', { id: greedy });
  expect(await at.waiting()).toEqual(['other.google.com asked']);
});

test("an import's summary gives the command that shows the names that it set aside", async () => {
  const cli = reefbell();
  const file = tempFile(
    'The mail came from relay.test last week.\n\nIndicators of compromise:\nbad[.]test',
    "ann's notes.txt",
  );
  const { stdout } = await cli.run(['import', file, '--type', 'malware']);
  expect(stdout).toContain(String.raw`reefbell review list --source 'ann'\''s notes.txt'`);
  expect((await cli.run(['review', 'list', '--source', "ann's notes.txt"])).stdout).toContain('relay.test');
  expect((await cli.run(['review', 'list'])).stdout).toMatch(/^Nothing waits for review.\n.*review list --all/);
});
