import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { describe, expect, test } from 'vitest';
import { read } from '../support/entries.js';
import { corpus, lacksCorpus, lacksProgram } from '../support/needs.js';
import { names, tempFile } from '../support/temp.js';

const A = 'a.bad.test';
const B = 'b.bad.test';
const IP = '203.0.113.7';
const json = (value) => JSON.stringify(value, null, 1);

test.each([
  [
    'relative owners',
    `$TTL 1h\n@ IN SOA ns. root. (\n 1 ; serial\n 2 3 4 5 )\n NS ns.\n${A} CNAME .\n${B} 60 IN A 0.0.0.0\n AAAA ::`,
  ],
  [
    'an origin',
    `$ORIGIN rpz.example.\n@ SOA ns root 1 2 3 4 5\n${A}.rpz.example. CNAME *.\n$ORIGIN bad.test.rpz.example.\nb CNAME rpz-drop.`,
  ],
  [
    'a transfer',
    `z.example. 60 IN SOA ns. root. 1 2 3 4 5\n${A}.z.example. 60 IN CNAME .\n*.${B}.z.example. 60 IN CNAME wall.example.`,
  ],
  [
    'exceptions',
    `${A} CNAME .\nok.test CNAME rpz-passthru.\nold.test CNAME old.test.\n8.0.0.0.10.rpz-client-ip CNAME .\n${B} CNAME .`,
  ],
])('an RPZ zone with %s', async (_, zone) => {
  const { format, names } = await read(zone);
  expect({ format, names: [...new Set(names)] }).toEqual({ format: 'rpz', names: [A, B] });
});

test.each([
  ['json', json([A, `http://${B}/x`])],
  [
    'json',
    JSON.stringify({ allow: ['good.example'], deny: [A, B], denySub: ['x.example/y'], authors: ['me.example'] }),
  ],
  [
    'json',
    json({
      url: 'https://feed.example/',
      data: [
        { domain: A, reference: 'https://blog.example' },
        { host: B, x: [[{ url: 'n.test' }]] },
      ],
    }),
  ],
  ['json', json([{ domains: [A, B] }])],
  ['jsonl', `{"domain":"${A}"}\n{"domain": oops\n{"url":"http://${B}/"}`],
  [
    'report',
    `See vendor.example for more on how a[.]bad[.]test, the loader's host, was found.\nREADME.md\nIt then calls (**hxxps://b.bad[.]test/a,b**).\nMail x[@]gmail[.]com`,
  ],
])('%s: %j', async (format, content) => {
  expect(await read(content)).toMatchObject({ format, names: [A, B] });
});

test("both of ThreatFox's shapes keep the type, confidence, date and break-in", async () => {
  const common = { threat_type: 'botnet_cc', ioc_type: 'domain', confidence_level: 75, is_compromised: true };
  const hash = { ioc: 'ab', ioc_value: 'ab', ioc_type: 'md5_hash' };
  for (const document of [
    { query_status: 'ok', data: [{ ioc: A, first_seen: '2026-06-05 17:00:16 UTC', ...common }, hash] },
    { 1: [{ ioc_value: A, first_seen_utc: '2026-06-05 17:00:16', ...common }], 2: [hash] },
  ]) {
    expect(await read(json(document))).toMatchObject({
      entries: [
        {
          value: A,
          type: 'botnet',
          confidence: 0.75,
          compromised: true,
          firstSeen: Date.parse('2026-06-05T17:00:16Z'),
        },
      ],
      skipped: ['its kind is md5_hash'],
    });
  }
});

test('a MISP event reads the same bare, wrapped, and one to a line', async () => {
  const attribute = (type, value, more = {}) => ({ type, value, to_ids: true, ...more });
  const event = {
    Attribute: [
      attribute('domain|ip', `${A}|${IP}`, { Tag: [{ name: 'kill-chain:c2' }] }),
      attribute('domain', 'good.example', { to_ids: false }),
      attribute('link', 'https://blog.example'),
    ],
    Object: [{ name: 'domain-ip', Attribute: [attribute('hostname', B), attribute('ip-dst|port', `${IP}|443`)] }],
    Tag: [{ name: 'tlp:clear' }, { name: 'circl:incident-classification="phishing"' }],
  };
  const line = JSON.stringify({ Event: event });
  for (const content of [
    json({ Event: event }),
    json({ response: [{ Event: event }] }),
    json([event]),
    `${line}\n{"Event":{}}`,
  ]) {
    expect((await read(content)).entries).toMatchObject([
      { value: A, type: 'botnet', addresses: [IP] },
      { value: B, type: 'phishing', addresses: [IP] },
      { value: IP },
    ]);
  }
});

test('STIX gives what its live indicators claim', async () => {
  const indicator = (pattern, more = {}) => ({ type: 'indicator', id: 'indicator--1', pattern, ...more });
  const objects = [
    indicator(`[domain-name:value='${A}' AND domain-name:resolves_to_refs[*].value = '${IP}/32']`, {
      labels: ['phishing'],
      confidence: 60,
    }),
    indicator(`[ url:value  =  'http://${B}/it\\'s' ] OR [ipv4-addr:value IN ('${IP}', '203.0.113.8')]`),
    indicator("[domain-name:value != 'good.example']"),
    indicator("[domain-name:value = 'old.example']", { revoked: true }),
    { type: 'domain-name', id: 'domain-name--1', value: 'victim.example' },
  ];
  expect(await read(json({ type: 'bundle', id: 'bundle--1', objects }))).toMatchObject({
    format: 'stix',
    entries: [
      { value: A, type: 'phishing', confidence: 0.6, addresses: [`${IP}/32`] },
      { value: B },
      { value: IP },
      { value: '203.0.113.8' },
    ],
  });
});

test('a STIX indicator whose type is misspelt is counted as skipped', async () => {
  const objects = [
    { type: 'indicator.', id: 'indicator--1', pattern: `[domain-name:value = '${A}']` },
    { type: 'indicator', id: 'indicator--2', pattern: `[domain-name:value = '${B}']` },
    { type: 'malware', id: 'malware--3', name: 'Lumma' },
  ];
  expect(await read(json({ type: 'bundle', id: 'bundle--1', objects }))).toMatchObject({
    names: [B],
    skipped: ['the id of an indicator, but another type'],
  });
});

test.each([
  ['an error', '{"error": "see https://feed.example/keys"}', /JSON error message.*keys/],
  ['a status', '{"query_status": "unknown_auth_key", "data": "x"}', /unknown_auth_key/],
  ['a cut', json(names(50)).slice(0, -20), /cut off/],
  ['a syntax error', `["${A}",,]`, /not valid near record 2: Unexpected COMMA \(","\)\. JSON allows no/],
  ['deep nesting', '['.repeat(100_000), /nested more than 64/],
  ['a huge record', `["${'x'.repeat(17 * 2 ** 20)}"]`, /larger than 16 MB/],
  ['a warning list', json({ list: ['good.example'], type: 'hostname', version: 1 }), /reefbell protect/],
])('JSON with %s is refused', async (_, content, message) => {
  await expect(read(content)).rejects.toThrow(message);
});

test.skipIf(lacksProgram('zip'))('a zip is read if it holds one whole file', async () => {
  const file = tempFile(names(3000).join('\n'));
  const zip = (...paths) => execFileSync('zip', ['-qj', '-', ...paths], { cwd: dirname(file) });
  const archive = zip(file);
  expect((await read(archive)).names).toEqual(names(3000));
  await expect(read(archive.subarray(0, -40))).rejects.toThrow(/cut off or damaged/);
  await expect(read(Buffer.from(archive).fill(7, 500, 510))).rejects.toThrow(/damaged/);
  await expect(read(zip(file, tempFile('x', 'other.txt')))).rejects.toThrow(/more than one file/);
});

describe.skipIf(lacksCorpus())('real feeds', () => {
  const real = (name) => read(readFileSync(corpus(`feeds/${name}`)));
  /** The format, and the distinct names and addresses. */
  const EXPECTED = {
    'adblock-dandelion-antimalware.txt': ['adblock', 12125],
    'adblock-hagezi-spam-tlds.txt': ['adblock', 0],
    'adblock-urlhaus-filter-online.txt': ['adblock', 2555],
    'c2-ransomware-tracker-with-ips.csv': ['csv', 15],
    'defanged-talos-jwr.txt': ['defanged', 626],
    'dnsmasq-blocklistproject-ransomware.txt': ['dnsmasq', 1904],
    'dnsmasq-hagezi-tif-medium.txt': ['dnsmasq', 5147],
    'dnsmasq-urlhaus-filter.conf': ['dnsmasq', 1826],
    'domains-and-ips-urlhaus-filter-online.txt': ['domains', 2555],
    'echap-stalkerware.txt': ['domains', 925],
    'hosts-durablenapkin-scam.txt': ['hosts', 2214],
    'infoblox-combined.csv': ['csv', 32954],
    'maltrail-ek_generic.txt': ['maltrail', 243],
    'maltrail-lummac2.txt': ['maltrail', 16548],
    'misp-eset-glupteba.json': ['misp', 312],
    'phishing-database-active2.txt': ['domains', 21253],
    'phishing-database-invalid.txt': ['domains', 2],
    'phishtank-2016.json': ['json', 5],
    'phishtank-a.csv': ['csv', 764],
    'referrer-spam-matomo.txt': ['domains', 2346],
    'rpz-hagezi-tif-light.zone': ['rpz', 387],
    'rpz-urlhaus-filter.zone': ['rpz', 1826],
    'shadowwhisperer-malware.txt': ['domains', 43716],
    'stix21-amnesty-cytrox.json': ['stix', 335],
    'threatfox-api-2026.json': ['json', 312],
    'threatfox-full-2026-head.csv': ['csv', 15],
    'tweetfeed-week.csv': ['csv', 753],
    'unbound-urlhaus-filter.conf': ['unbound', 1826],
    'urlhaus-2025-big.csv': ['csv', 3006],
    'urlhaus-hostfile-2021.txt': ['hosts', 1238],
    'urlhaus-recent-2022.csv': ['csv', 71],
    'wildcard-hagezi-tif-normal-big.txt': ['wildcard', 93116],
  };

  test.each(Object.entries(EXPECTED))('%s', async (name, expected) => {
    const { format, names } = await real(name);
    expect([format, new Set(names).size]).toEqual(expected);
  });

  test('three editions of one list give the same names', async () => {
    const { names } = await real('dnsmasq-urlhaus-filter.conf');
    expect((await real('unbound-urlhaus-filter.conf')).names).toEqual(names);
    expect((await real('rpz-urlhaus-filter.zone')).names).toEqual(names);
  });
});
