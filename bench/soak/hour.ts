import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePort } from '../../harness/ports.js';
import { asker } from '../../harness/resolvers.js';
import { Client } from '../../src/client/index.js';
import { MINUTE, SECOND } from '../../src/core/time.js';
import { newDirectory, stop, until } from '../harness.js';
import { upstream } from '../peers/forwarders.js';
import { Reefbell } from '../reefbell.js';
import { figure, report } from '../report.js';
import { ChurningFeeds, FEEDS } from './feeds.js';
import { Member, type Sample } from './member.js';
import { Traffic } from './traffic.js';
import { growsSteadily, highest, type Judge, levelsOff, lowest, type Verdict } from './trend.js';

const SAMPLE_INTERVAL: number = 5 * SECOND;
const PULL_INTERVAL: number = MINUTE;
/** Each of the four processes is stopped twice with each signal. */
const RESTARTS = 16;
/** The rest of the run has no restarts, since a restart hides a leak. */
const SHARE_WITH_RESTARTS = 0.2;
const SHORT_HISTORY = '5m';
/** By how much each measure may still rise in the last quarter of the stretch without restarts. */
const SLACK = { memory: 8, openFiles: 2, threads: 1, otherFiles: 2, databases: 0.5 };

/** Runs a server and three sensors under a steady load, and judges each. Samples go to `samplesFile` as they come. */
export async function soak(minutes: number, judge: Judge, samplesFile: string | undefined): Promise<void> {
  const [source, store, feeds] = [await upstream(), await Reefbell.empty(), new ChurningFeeds()];
  const [port, serverDns, sensorDns] = [await freePort(), await freePort(), await freePort()];
  const url = `http://127.0.0.1:${port}`;
  const key = await unlimitedKey(store);
  const client = new Client({ server: url, key });
  const feedsUrl = await feeds.listen();
  for (const name of Object.keys(FEEDS)) {
    const interval = `${PULL_INTERVAL / SECOND}s`;
    await store.command('feeds', 'add', name, `${feedsUrl}/${name}`, '--type', 'malware', '--interval', interval);
    await store.command('feeds', 'pull', name);
  }

  const filter = (at: number): string[] => ['--filter', `127.0.0.1:${at}`, '--upstream', `127.0.0.1:${source.port}`];
  const blocks = (at: number) => async () => (await asker(at)(feeds.listed('names'))) === 'ENOTFOUND';
  const sensor = async (name: string, flags: string[], isReady?: () => Promise<boolean>): Promise<Member> => {
    const [{ token }, state] = [await store.command<{ token: string }>('sensors', 'add', name), newDirectory()];
    return new Member(name, state, ['sensor', '--server', url, '--token', token, '--state', state, ...flags], isReady);
  };
  const log = join(newDirectory(), 'dnsmasq.log');
  const serve = ['serve', '--port', `${port}`, '--json', ...store.flags, ...filter(serverDns)];
  const forgetful = await sensor('short-history', ['--history', SHORT_HISTORY, log]);
  const members = [
    new Member('server', store.location.data, serve, () => client.ready().then(blocks(serverDns))),
    await sensor('log-sensor', [log]),
    await sensor('filtering-sensor', filter(sensorDns), blocks(sensorDns)),
    forgetful,
  ];

  const traffic = new Traffic(url, key, feeds);
  traffic.log(log);
  for (const member of members) await member.start();
  traffic.every(PULL_INTERVAL, 1, 'changes of the feeds', () => feeds.turn());
  traffic.queries('DNS queries to the server', serverDns);
  traffic.queries('DNS queries to the sensor', sensorDns);
  traffic.api();

  const began = performance.now();
  const reach = (time: number): Promise<void> => sleep(Math.max(0, began + time - performance.now()));
  const calmFrom = minutes * MINUTE * SHARE_WITH_RESTARTS;
  for (let turn = 0; turn < RESTARTS; turn++) {
    await reach(((turn + 0.5 + Math.random() / 2) * calmFrom) / RESTARTS);
    const member = members[turn % members.length] as Member;
    await traffic.excusing(async () => {
      await member.stop(Math.floor(turn / members.length) % 2 ? 'SIGKILL' : 'SIGTERM');
      await member.start();
    });
  }
  for (let time = calmFrom + SAMPLE_INTERVAL; time <= minutes * MINUTE; time += SAMPLE_INTERVAL) {
    await reach(time);
    for (const member of members) {
      const line = JSON.stringify({ second: time / SECOND, process: member.name, ...member.sample() });
      if (samplesFile) appendFileSync(samplesFile, `${line}\n`);
    }
  }
  await traffic.stop();

  for (const [what, { done, failed, firstFailure }] of traffic.tallies) {
    const text = `${figure(done)}; ${failed} failed outside a restart${firstFailure ? `, first at ${firstFailure}` : ''}`;
    judge(what, { passes: done > 0 && failed === 0, text });
  }
  judge('the list at the end', await listIsRight(client, feeds, traffic.reported));
  for (const member of members.toReversed()) await member.stop('SIGTERM');
  for (const member of members) judgeMember(member, member === forgetful, judge);
  feeds.close();
  await stop(source.child);
}

async function unlimitedKey(store: Reefbell): Promise<string> {
  const email = 'soak@example.org';
  const { key } = await store.command<{ key: string }>('keys', 'create', '--email', email, '--plan', 'enterprise');
  await store.command('accounts', 'set', email, '--per-minute', '900000000', '--per-day', '900000000');
  return key;
}

/** No kill may have lost a feed's change or a sensor's report. The last pull may take an interval to come. */
async function listIsRight(client: Client, feeds: ChurningFeeds, reported: readonly string[]): Promise<Verdict> {
  const [wanted, unwanted] = [[...feeds.entries('names'), ...reported], feeds.dropped('names')];
  let text = 'it could not be downloaded';
  const passes = await until(async () => {
    const listed = new Set((await client.blocklist()).domains);
    const missing = wanted.filter((name) => !listed.has(name)).length;
    const left = unwanted.filter((name) => listed.has(name)).length;
    text = `${missing} of ${figure(wanted.length)} names missing, ${left} of ${figure(unwanted.length)} dropped names left`;
    return missing + left === 0;
  }, 3 * SECOND).then(
    () => true,
    () => false,
  );
  return { passes, text };
}

function judgeMember(member: Member, hasShortHistory: boolean, judge: Judge): void {
  const { name, samples, badExits } = member;
  const of = (measure: keyof Sample): number[] => samples.map((sample) => sample[measure]);
  const busy = Math.max(...of('processor')) - Math.min(...of('processor'));
  report(name, `${figure((busy * SECOND) / (samples.length * SAMPLE_INTERVAL))} of a core`);
  judge('  bad exits', { passes: badExits.length === 0, text: badExits.join('; ') || 'none' });
  judge(`  memory, MB (peak ${figure(Math.max(...of('memory')))})`, levelsOff(of('memory'), SLACK.memory));
  // Task threads come and go with their files, so a leak shows in the lowest count.
  judge('  open files, the fewest', levelsOff(of('openFiles'), SLACK.openFiles, lowest));
  judge('  threads', levelsOff(of('threads'), SLACK.threads));
  // A history shrinks by megabytes each time that it is compacted, so only its peaks can be compared.
  judge(
    '  databases, peak MB',
    (hasShortHistory ? levelsOff : growsSteadily)(of('databases'), SLACK.databases, highest),
  );
  judge('  other files, MB', levelsOff(of('otherFiles'), SLACK.otherFiles));
  report('  files left, MB', member.files().join(', '));
}
