import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { eventsIn } from '../support/logs.js';
import { corpus, lacksCorpus } from '../support/needs.js';

const asked = (lines, now) => eventsIn(lines, now).queries.map(({ client, name }) => `${client} ${name}`);
const bind = (sender, message) => `client @0x7f ${sender}#4 (bad.test): ${message}`;
const query = (sender, subnet) => bind(sender, `query: bad.test IN A +E(0) (192.168.0.2) [ECS ${subnet}/0]`);

describe.skipIf(lacksCorpus())('logs that sites sent in', () => {
  test.each([
    ['ecs-client.log', '192.168.7.50 qzv-l8.com'],
    ['windows-dns-debug.log', '192.168.1.37 qzv-l7.com'],
  ])('%s', (file, lookup) => {
    expect(asked(readFileSync(corpus(`../cases/${file}`), 'utf8').split('\n'))).toEqual([lookup]);
  });
});

test("a client subnet names the device only if it is one address, and both ends are the site's own", () => {
  const lines = [
    query('192.168.1.1', 'fd00::7/128'),
    query('192.168.1.1', '192.168.7.0/24'),
    query('192.168.1.1', '9.9.9.9/32'),
    query('9.9.9.9', '192.168.7.50/32'),
  ];
  expect(eventsIn(lines).queries.map(({ client }) => client)).toEqual([
    'fd00::7',
    '192.168.1.1',
    '192.168.1.1',
    '9.9.9.9',
  ]);
  const block = bind('192.168.1.1', 'rpz QNAME NXDOMAIN rewrite bad.test/A/IN via bad.test.z');
  expect(eventsIn([lines[0], block]).lookups.at(-1)).toMatchObject({ outcome: 'blocked', client: 'fd00::7' });
});

describe("Windows DNS Server's debug log", () => {
  const packet = (stamp, rest) => `${stamp} 0A3C PACKET  000001F2A3B4C5D0 UDP ${rest} A      (3)Bad(4)test(0)`;
  const QUESTION = 'Rcv 192.168.1.37    5b47   Q [0001   D   NOERROR]';
  const now = new Date(2030, 2, 5).getTime();

  test.each([
    '3/4/2030 1:02:03 PM',
    '04/03/2030 13:02:03',
    '04.03.2030 13:02:03',
    '2030-03-04 13:02:03',
    '20300304 13:02:03',
    '4/03/2030 1:02:03 PM',
  ])('with the date %s', (stamp) => {
    const time = new Date(2030, 2, 4, 13, 2, 3).getTime();
    expect(eventsIn([packet(stamp, QUESTION)], now).queries).toEqual([
      { name: 'bad.test', client: '192.168.1.37', time },
    ]);
  });

  test("counts a client's lookup once, and leaves out the server's own questions, the heading and the dumps", () => {
    const lines = [
      'DNS Server log file creation at 3/4/2030 1:00:00 PM',
      'Message logging key (for packets - other items use a subset of these fields):',
      packet('3/4/2030 1:02:03 PM', QUESTION),
      'UDP question info at 000001F2A3B4C5D0',
      '  Remote addr 192.168.1.37, port 52222',
      ...[
        'Snd 192.0.2.53      0001   Q [0001   D   NOERROR]',
        'Rcv 192.0.2.53      0001 R Q [8381   DR NXDOMAIN]',
        'Snd 192.168.1.37    5b47 R Q [8385 A DR NXDOMAIN]',
      ].map((rest) => packet('3/4/2030 1:02:03 PM', rest)),
    ];
    const { formats, lookups } = eventsIn(lines, now);
    expect(new Set(formats)).toEqual(new Set(['Windows DNS Server']));
    expect(asked(lines, now)).toEqual(['192.168.1.37 bad.test']);
    expect(lookups.at(-1)).toMatchObject({ outcome: 'missing', client: '192.168.1.37' });
  });
});
