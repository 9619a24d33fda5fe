import { createHash } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { tunedFamilies } from '../../evaluate/corpus.js';
import { measureGenerated, measureLookalikes } from '../../evaluate/measure.js';
import { Detectors } from '../../src/sensor/detectors/index.js';
import { localSite } from '../../src/sensor/site.js';
import { reefbell } from '../support/command.js';
import { wouldSend } from '../support/logs.js';
import { lacksCorpus } from '../support/needs.js';
import { call } from '../support/service.js';
import { tempDir, tempFile } from '../support/temp.js';

const CLIENT = '192.168.1.9';
const IP = '203.0.113.7';
const random = (seed, length = 14) =>
  [...createHash('sha256').update(`${seed}`).digest().subarray(0, length)]
    .map((byte) => String.fromCharCode(97 + (byte % 26)))
    .join('');
const generated = (count, suffix = '.test') => Array.from({ length: count }, (_, index) => random(index) + suffix);
const LIVE = `${random('live')}.test`;

/** One lookup in each log's own words. */
const LOGS = {
  dnsmasq: (name, found) => [`query[A] ${name} from ${CLIENT}`, `reply ${name} is ${found ? IP : 'NXDOMAIN'}`],
  unbound: (name, found) => [
    `[1772615702] unbound[1:0] info: ${CLIENT} ${name}. A IN ${found ? 'NOERROR' : 'NXDOMAIN'} 0.01 0 44`,
  ],
  bind: (name, found) => [
    `client @0x1 ${CLIENT}#5 (${name}): response: ${name} IN A ${found ? 'NOERROR' : 'NXDOMAIN'} 1 0 0 +E(0)`,
  ],
  zeek: (query, found) => [
    JSON.stringify({ ts: 1, uid: 'C', 'id.orig_h': CLIENT, query, rcode: found ? 0 : 3, answers: found ? [IP] : [] }),
  ],
  suricata: (rrname, found) => [
    JSON.stringify({
      event_type: 'dns',
      src_ip: CLIENT,
      dns: { type: 'answer', rrname, rcode: found ? 'NOERROR' : 'NXDOMAIN', grouped: { A: found ? [IP] : [] } },
    }),
  ],
};
const burst = (failures, live, write = LOGS.dnsmasq) => [
  ...failures.flatMap((name) => write(name, false)),
  ...live.flatMap((name) => write(name, true)),
];

test.each(Object.keys(LOGS))(
  "a generator's live name is found in a %s log, and only the site learns whose it is",
  async (format) => {
    const said = [];
    const { reports, text } = await wouldSend(burst(generated(30), ['gardeningtips.test', LIVE], LOGS[format]), {
      say: (line) => said.push(line),
    });
    expect(reports).toMatchObject([
      { domain: LIVE, type: 'botnet', confidence: 0.8, reason: expect.stringContaining('machine-made') },
    ]);
    expect(text).not.toMatch(new RegExp(`${CLIENT}|${random(0)}|gardening`));
    expect(said.join()).toContain(`${CLIENT} looks infected`);
  },
);

test('names joined from words are found too', async () => {
  const words = 'winter animal mother forest simple journey window silver bottle garden'.split(' ');
  const names = words.flatMap((first, index) =>
    [1, 2, 3, 4].map((step) => `${first}${words[(index + step) % 10]}.example`),
  );
  const { reports } = await wouldSend(burst(names, ['northcoastplumbing.example', 'forestwinter.example']));
  expect(reports.map((report) => report.domain)).toEqual(['forestwinter.example']);
});

/** What the detectors find when one client fails on some names, `pause` seconds apart, and then asks for more. */
function findingsAfter(failures, lookups, pause = 1) {
  const findings = [];
  const site = localSite([], Date.now, () => undefined);
  const detectors = new Detectors(
    ['generated', 'lookalikes'],
    { lookup: () => undefined },
    { site, isListed: () => false, report: (finding) => findings.push(finding) },
  );
  const all = [...failures.map((name) => ({ name, outcome: 'missing' })), ...lookups];
  for (const [step, lookup] of all.entries())
    detectors.lookup({ client: CLIENT, time: 1e12 + step * pause * 1000, ...lookup });
  detectors.settle(true);
  return findings;
}
const reached = (name) => ({ name, outcome: 'resolved' });
const missing = (name) => ({ name, outcome: 'missing' });

const WORDS = `harvest lantern courage blanket pattern thunder village monster gravity dolphin cabinet mineral
  justice feather compass orchard plastic romance uniform whisper captain diamond evening fortune
  giraffe holiday kitchen leopard machine nursery octopus penguin quarter sausage tractor vinegar`.split(/\s+/);
/** Twelve labels, with no word used twice. */
const joined = (count) => Array.from({ length: 12 }, (_, index) => WORDS.slice(3 * index, 3 * index + count).join(''));
const under = (labels, suffix) => labels.map((label) => label + suffix);
const RARE_SUFFIXES = 'ac ag am bz cx gs la mn ms nu sc tm'.split(' ');
const ROAMING = joined(2).map((label, index) => `${label}.${RARE_SUFFIXES[index]}`);
const FEW_WORDS = WORDS.slice(0, 5).flatMap((first) => WORDS.slice(5, 9).map((second) => `${first}${second}.com`));

test('a finding names the client that asked, if the log does', () => {
  const names = [LIVE, 'paypa1.test'];
  expect(findingsAfter(generated(30), names.map(reached)).map(({ client }) => client)).toEqual([CLIENT, CLIENT]);
  const unnamed = [...generated(30).map(missing), ...names.map(reached)].map((one) => ({ ...one, client: undefined }));
  expect(findingsAfter([], unnamed).map(({ client }) => client)).toEqual([undefined, undefined]);
});

test.each([
  ['three random names', generated(3), LIVE, 0.8],
  [
    'one odd label under many suffixes',
    RARE_SUFFIXES.map((suffix) => `${random(1)}.${suffix}`),
    `${random(1)}.ws`,
    0.8,
  ],
  ['words that never repeat, under rare suffixes', ROAMING, 'shelterproblem.vg', 0.8],
  ['long names of words that never repeat', under(joined(3), '.com'), 'shelterproblemcentral.com', 0.3],
  ['a few words, faster than anyone types', FEW_WORDS.slice(1), FEW_WORDS[0], 0.8],
])('the name that ends a burst of %s is reported', (_, failures, host, confidence) => {
  expect(findingsAfter(failures, [reached(host)])).toMatchObject([{ host, confidence, type: 'botnet' }]);
});

test('a short burst is found after stray failures', () => {
  const strays = under(WORDS, '.org').map((name, index) => ({ ...missing(name), time: 1e12 - (40 - index) * 60_000 }));
  expect(findingsAfter([], [...strays, ...generated(4).map(missing), reached(LIVE)])).toMatchObject([{ host: LIVE }]);
});

test.each([
  ['a few random names, minutes apart', generated(4), [reached(LIVE)], 120],
  [
    'a name far longer than any that failed',
    Array.from({ length: 40 }, (_, index) => `${random(index, index % 2 ? 8 : 32)}oooo.test`),
    [reached(`z${'o'.repeat(50)}m.test`)],
  ],
  ['two random names', generated(2), [reached(LIVE)]],
  ['a short burst that goes on', generated(4), [reached(LIVE), missing(`${random('next')}.test`)]],
  ['a host under a name, when the failures were bare', generated(30), [reached(`cdn.${LIVE}`)]],
  ['dead two-word names', under(joined(2), '.com'), [reached('shelterproblem.com')]],
  ["one country's dead sites", under(joined(2), '.dk'), [reached('shelterproblem.dk')]],
  ['guesses from a few words, at the pace of typing', FEW_WORDS.slice(1), [reached(FEW_WORDS[0])], 8],
  ['long names at the pace of typing', under(joined(3), '.com'), [reached('shelterproblemcentral.com')], 8],
  ['one name under many suffixes', RARE_SUFFIXES.map((suffix) => `mapleton.${suffix}`), [reached('mapleton.ws')]],
  [
    'a search for a free name',
    WORDS.map((word, index) => `${['', 'my', 'the'][index % 3]}lighthouse${word}.com`),
    [reached('lighthousebakery.com')],
  ],
  ['a list of rare suffixes that goes on', ROAMING, [reached('shelterproblem.vg'), missing('another.com')]],
])('nothing is reported for %s', (_, failures, lookups, pause = 1) => {
  expect(findingsAfter(failures, lookups, pause)).toEqual([]);
});

test.each([
  ["Chromium's probes", burst(generated(30, ''), [LIVE])],
  ['a search domain', burst(generated(30, '.corp.test'), [`${random('live')}.corp.test`])],
  ['blocklist lookups', burst(generated(30, '.com.dbl.example'), [`${random('live')}.com.dbl.example`])],
  ['CDN hosts', burst(generated(30, '.cloudfront.net'), [`${random('live')}.cloudfront.net`])],
  [
    'blocked names',
    [
      ...generated(30).map((name) => `[1:0] info: ${name}. always_nxdomain ${CLIENT}@5 ${name}. A IN`),
      ...burst(generated(30), [LIVE], LOGS.unbound),
    ],
  ],
  [
    "another client's failures",
    [...burst(generated(30), []), ...burst([], [LIVE]).map((line) => line.replace(CLIENT, '192.168.1.10'))],
  ],
  [
    'a crawler that reaches as many as it misses',
    generated(200).flatMap((name, index) => LOGS.dnsmasq(name, index % 2 === 0)),
  ],
  ['a sinkholed answer', burst(generated(30), [LIVE]).map((line) => line.replace(IP, '0.0.0.0'))],
])('not fooled by %s', async (_, lines) => {
  expect((await wouldSend(lines)).reports).toEqual([]);
});

test.each([
  ['xn--pypal-4ve.test', 0.8],
  ['paypa1.test', 0.8],
  ['rnicrosoft.test', 0.8],
  ['paypa1-login.test', 0.8],
  ['paypal.com.secure-login.test', 0.8],
  ['paypal.com.evil.test', 0.3],
  ['papyal.test', 0.3],
  ['paypal-verify.test', 0.3],
  ['apple-support-id.pages.dev', 0.3],
  ['paypal.de', undefined],
  ['paypalobjects.com', undefined],
  ['paypal-communication.com', undefined],
  ['login.paypal.com', undefined],
  ['www.paypal.com.edgekey.net', undefined],
  ['www.google.com.ezproxy.library.example', undefined],
  ['purchase-account.test', undefined],
  ['pineapple-support.test', undefined],
])('the lookalike check gives %s %s', async (name, confidence) => {
  const { reports } = await wouldSend(LOGS.dnsmasq(name, true));
  expect(reports.map((report) => report.confidence)).toEqual(confidence ? [confidence] : []);
});

test("a typo that doesn't exist stays on the site, and the detectors can be switched off", async () => {
  expect((await wouldSend(LOGS.dnsmasq('paypa1.test', false))).reports).toEqual([]);
  expect((await wouldSend(burst(generated(30), [LIVE, 'paypa1.test']), { detectors: [] })).reports).toEqual([]);
});

test('a watched domain reaches the sensor, whose find is listed with its reason', async () => {
  const { json, serve } = reefbell();
  const { url } = await serve();
  for (const domain of ['harbourbank.example', 'harbourbank-login.example']) await json('watch', 'add', domain);
  const log = tempFile(
    `${burst([], ['harb0urbank.test', 'harbourbank-login.example', 'harbourbank-verify.test']).join('\n')}\n`,
  );
  await json(
    'sensor',
    '--server',
    url,
    '--token',
    (await json('sensors', 'add', 'site')).token,
    '--state',
    tempDir(),
    '--once',
    log,
  );
  expect((await call(`${url}/v1/threats/recent`)).body.data).toMatchObject([
    { domain: 'harb0urbank.test', type: 'phishing' },
  ]);
  expect(await json('explain', 'harbourbank-verify.test')).toMatchObject({
    verdict: 'weak',
    evidence: [{ reason: expect.stringContaining('bait "verif"') }],
  });
});

describe.skipIf(lacksCorpus())('on real names', () => {
  test('most families are found in a simulated hour, and no clean name', async () => {
    const { found, missed, wrong } = await measureGenerated(tunedFamilies(0), 0);
    expect(wrong).toEqual([]);
    expect(found.length / (found.length + missed.length)).toBeGreaterThanOrEqual(0.8);
  });

  test('no popular name is listed as a lookalike, and under 0.1% are hints', async () => {
    const { listed, hinted, names } = await measureLookalikes('names/benign-umbrella-top10k.json');
    expect(listed).toEqual([]);
    expect(hinted.length / names).toBeLessThan(0.001);
  });
});
