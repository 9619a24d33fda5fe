import { expect, test } from 'vitest';
import { membersOf } from '../../src/core/audience.js';
import { KIND_NAMES } from '../../src/core/kinds/names.js';
import { eventOf } from '../../src/core/shared-ids.js';
import { DAY } from '../../src/core/time.js';
import { storeReports } from '../../src/ingest/alike.js';
import { importSource } from '../../src/ingest/sources.js';
import { submit } from '../../src/ingest/submit.js';
import { runMaintenance } from '../../src/jobs/maintenance.js';
import { allow } from '../../src/operations/allow.js';
import { changesBetween } from '../../src/store/changes.js';
import { readState } from '../../src/store/state.js';
import { recount } from '../support/recount.js';
import { world } from '../support/world.js';

const numbered = (spell, count = 2300) => Array.from({ length: count }, (_, at) => spell(at));
const NAMES = numbered((at) => `n${at}.test`);
const URLS = numbered(
  (at) => (at % 9 ? `http://n${at}.test/a` : `http://github.com/user${at}/tool/raw/main/a.exe`),
  400,
);

/** All that a store says, without the numbers that depend on the order in which a batch was judged. */
async function contentsOf({ store }) {
  const rows = (table) => store.query.selectFrom(table).selectAll().execute();
  const unordered = (list) =>
    list.map(({ id, subjectId, seq, dateAdded, ...rest }) => JSON.stringify(Object.entries(rest).sort())).sort();
  const { head, lastSubjectId, lastDateAdded, activeCounts, pendingTopics } = await readState(store);
  const [threats, subjects, evidence] = [await rows('threats'), await rows('subjects'), await rows('evidence')];
  const ids = new Map(subjects.map(({ name, id }) => [name, id]));
  expect(threats.filter(({ value, subjectId, endedAt }) => !endedAt && ids.get(value) !== subjectId)).toEqual([]);
  expect(evidence.filter(({ subject, subjectId }) => ids.get(subject) !== subjectId)).toEqual([]);
  const eventsOf = ({ kind, audiences, id }) => membersOf(audiences).map((own) => `${kind} ${own} ${eventOf(id)}`);
  const events = (await rows('mispEvents')).map(({ kind, audience, number }) => `${kind} ${audience} ${number}`);
  expect(new Set(events)).toEqual(new Set(threats.flatMap(eventsOf)));
  await recount(store);
  return {
    state: { head, lastSubjectId, lastDateAdded, activeCounts: JSON.parse(activeCounts), pendingTopics },
    dates: threats.map(({ dateAdded }) => dateAdded).sort(),
    log: unordered(await changesBetween(store, { kinds: KIND_NAMES }, 0, head, head)),
    threats: unordered(threats),
    evidence: unordered(evidence),
    links: unordered(await rows('links')),
    unlisted: unordered(await rows('unlisted')),
    tallies: unordered(await rows('tallies')),
  };
}

test.each([
  ['plain names', NAMES, {}, true],
  ['URLs with different provisos', URLS, {}, true],
  ['a marking and context', NAMES, { tlp: 'amber', context: { families: ['qbot'], tags: [], references: [] } }, true],
  ['names that are too weak to list', NAMES.slice(0, 400), { confidence: 0.2 }, false],
  ['names that have ended', NAMES.slice(0, 400), { validUntil: 5 }, false],
  ['addresses', numbered((at) => `203.0.113.${at}`, 100), {}, false],
])('copying gives the same store as judging each report: %s', async (_, values, claim, isCopied) => {
  const reports = [
    ...[...values, 'github.com', 'n5.test'].map((subject) => ({ subject, type: 'malware', ...claim })),
    { subject: 'n77b.test', type: 'phishing' },
    { subject: 'n78b.test', type: 'malware', addresses: ['203.0.113.9'] },
  ];

  async function storedBy(store) {
    const own = await world();
    await own.add('domain,ip,confidence\nn20.test,203.0.113.7,0.9\nn21.test,203.0.113.8,0.1', { source: 'earlier' });
    await allow(own.ingest, 'below.n30.test', {});
    // This name's evidence ends a week before its link does.
    await own.ingest.transactions.run(async (transaction) => {
      const report = { subject: 'n40.test', type: 'malware', compromised: true, addresses: ['203.0.113.40'] };
      await submit(transaction, await importSource(transaction, 'list'), [report]);
    });
    own.pass(8 * DAY);
    await runMaintenance(own.ingest);
    const judgements = await own.ingest.transactions.run(async (transaction) => {
      const source = await importSource(transaction, 'list');
      return store(transaction, source, (some) => submit(transaction, source, some));
    });
    const outcomes = judgements.map(({ value, added, verdicts }) => `${value} ${added} ${verdicts.public.outcome}`);
    return { ...(await contentsOf(own)), outcomes: outcomes.sort() };
  }

  const copying = await storedBy(async (transaction, source, judgeEach) => {
    const { judgements, copied } = await storeReports(transaction, source, reports, judgeEach);
    expect(copied > values.length / 2).toBe(isCopied);
    return judgements;
  });
  expect(copying).toEqual(await storedBy((_transaction, _source, judgeEach) => judgeEach(reports)));
});
