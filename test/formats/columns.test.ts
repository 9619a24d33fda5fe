import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { read } from '../support/entries.js';
import { world } from '../support/world.js';
import { A, attribute, B, bundle, event, indicator, json } from './documents.js';
import { outcomesOf } from './outcomes.js';

const GOOD = 'good.example';
const [IP, OTHER_IP] = ['203.0.113.7', '198.51.100.9'];

test.each([
  [
    'victims beside their control server',
    `ip,hostname,c2_ip,c2Domain\n${OTHER_IP},${GOOD},${IP},${A}`,
    { published: [A] },
  ],
  ['the same in JSON', json([{ ip: OTHER_IP, hostname: GOOD, cc_ip: IP, cc_dns: A }]), { published: [A] }],
  [
    'the same in a report',
    `# Cases\n\nSome text.\n\n| Hostname | C2 server |\n|--|--|\n| ${GOOD} | ${A} |`,
    { published: [A], review: [GOOD] },
  ],
  ['infected machines alone', `ip,hostname,infection\n${OTHER_IP},${GOOD},mirai`, { review: [GOOD] }],
  ['a heading of victims', `Victim domain,Attacker domain\n${GOOD},${A}`, { published: [A], review: [GOOD] }],
  ['two headings of threats', `Phishing URL,C2 domain\nhttp://${A}/,${B}`, { published: [A, B] }],
  ['references under an unknown heading', `IP,Write-up\n${IP},https://${GOOD}/post`, { published: [IP] }],
  ['live links beside defanged addresses', `ip,url\n203.0.113[.]7,https://${GOOD}/post`, { published: [IP] }],
  [
    'a live column beside a defanged one',
    `Domain,URL\na.bad[.]test,https://${GOOD}/post`,
    { published: [A], review: [GOOD] },
  ],
  ['a URL that repeats its domain', `Domain,URL\n${A},http://www.${A}/`, { published: [A] }],
  ['values of no stated kind', `Value,Seen\n${GOOD},2024-01-31`, { review: [GOOD] }],
  ['an unknown heading', 'Eintrag,Anzahl\ngood[.]example,4', { review: [GOOD] }],
  [
    'app ids among indicators',
    `Indicator,Note\ncom.maker.app,x\n${A},y`,
    { published: [A], review: ['com.maker.app'] },
  ],
  ['a victim in a remark', `domain,comment\n${GOOD},Victim\n${A},Sends victims on`, { published: [A], review: [GOOD] }],
  [
    'kinds in words',
    `Value,Type\n${A},C2 domain\n${B},Domain\n${GOOD},Sender domain\nx.store,Bucket`,
    { published: [A, B], review: [GOOD] },
  ],
  [
    'an unknown kind in JSON',
    json([
      { type: 'bucket', value: GOOD },
      { type: 'domain', value: A },
    ]),
    { published: [A], review: [GOOD] },
  ],
  [
    'padded columns',
    `First seen    Domain name   Threat type\n----------    -----------   ---\n2024-01-31    ${A}    Fake shop\n2024-02-01    ${B}    C2`,
    { published: [A, B] },
  ],
  [
    'columns padded to one space',
    `domain     type     source\n${A} phishing x\n${B} c2       y`,
    { published: [A, B] },
  ],
  [
    "a database's boxed output",
    `+------------+------+\n| domain     | type |\n+------------+------+\n| ${A} | c2   |\n+------------+------+`,
    { published: [A] },
  ],
])('a table with %s', async (_, content, expected) => {
  expect(await outcomesOf(content)).toEqual(expected);
});

test.each([
  [
    `Domain,URL\n${A},http://${B}/`,
    /column 1, "Domain" \(such as a.bad.test\) or column 2, "URL" \(such as http:..b.bad.test/,
  ],
  [`Seen,Copy\n${GOOD},${A}`, /column 1, "Seen".* or column 2, "Copy"/],
  [`1,${GOOD},${A}\n2,other.example,${B}`, /column 2 \(such as good.example\) or column 3/],
  [`ip,url\n${IP},https://${GOOD}/post`, /column 1, "ip".* or column 2, "url"/],
  [`${IP},https://${GOOD}/a\n${OTHER_IP},https://other.example/b`, /column 1 .* or column 2/],
])('%j is refused, with each column that could be meant', async (content, message) => {
  await expect(read(content)).rejects.toThrow(message);
  await expect(read(content)).rejects.toThrow(/--column/);
});

test.each(['App,Installs\ncom.maker.app,5\ncom.other.shop,7', 'com.maker.app,5\ncom.other.shop,7'])(
  '%j lists no app',
  async (content) => {
    expect((await read(content)).names).toEqual([]);
  },
);

test.each([
  `Phishing:\n${A}\n\nAffected customers:\n${GOOD}`,
  `Phishing:\n${A}\n\nRegards\nAnna\n${GOOD}`,
  `${A}\n${GOOD} # false positive`,
  `${A}\n\n# Allowlist\n${GOOD}`,
  'Please block a.bad[.]test today, and then please unblock good[.]example for us.',
  `domain,role\n${A},c2\n${GOOD},spoofed brand`,
  `<html><h2>IOCs</h2><p>${A}</p><p><del>${GOOD}</del></p><footer>${GOOD}</footer></html>`,
  `<html><h2>IOCs</h2><table><tr><th>Domain<th>Imitates<tr><td>${A}<td>${GOOD}</table></html>`,
  json(bundle(indicator(A), indicator(GOOD, { pattern: `[domain-name:value = '${GOOD}'] AND [file:name = 'a.exe']` }))),
])('the innocent name of %j goes to review', async (content) => {
  expect(await outcomesOf(content)).toEqual({ published: [A], review: [GOOD] });
});

test('a row of another kind is skipped with that kind, and the reasons are bounded', async () => {
  const rows = Array.from({ length: 100 }, (_, at) => `sort ${at},user${at}.name`);
  const { skipped } = await (await world()).add(['ioc_type,ioc', `domain,${A}`, 'IAM user,backup.new', ...rows]);
  expect(skipped.counts()).toMatchObject({ 'its kind is IAM user': 1, 'other reasons': 41 });
});

test.each([
  ['a score out of 100', `domain,threat_score\n${A},90\n${GOOD},5`],
  ['a score out of 10', `domain,Risk\n${A},9\n${GOOD},2`],
  [
    'a score out of 1',
    json([
      { domain: A, maliciousScore: 0.9 },
      { domain: GOOD, maliciousScore: 0.02 },
    ]),
  ],
  [
    'a nested score',
    json([
      { domain: A, scoring: { score: 80 } },
      { domain: GOOD, scoring: { score: 0 } },
    ]),
  ],
  ['detection turned off', `domain,use_for_detection\n${A},true\n${GOOD},false`],
  ["a STIX indicator's detection", json(bundle(indicator(A), indicator(GOOD, { x_acme_detection: false })))],
  ["a STIX indicator's decay", json(bundle(indicator(A), indicator(GOOD, { x_acme_is_decayed: true })))],
  ["MISP's decay", json(event([attribute(A), attribute(GOOD, { decay_score: [{ score: 45, decayed: true }] })]))],
  ['a nested flag', json([{ domain: A }, { domain: GOOD, verdict: { malicious: false } }])],
  ['a flag for ageing', `domain,aged_out\n${A},no\n${GOOD},yes`],
  ['a status', `domain,IOC state\n${A},active\n${GOOD},Expired`],
  ['a revocation', json([{ domain: A }, { domain: GOOD, vendor_revoked: true }])],
  ['an expiry under a new name', `domain,ioc_expires_at_utc\n${A},2099-01-01\n${GOOD},2021-01-01`],
])("a source's own verdict is respected: %s", async (_, content) => {
  expect((await outcomesOf(content)).published).toEqual([A]);
});

test.each([`domain,reputation_score\n${A},0\n${B},90`, `domain,domain_expiry_date\n${A},2021-01-01\n${B},2099-01-01`])(
  '%j has no verdict against its names',
  async (content) => {
    expect(await outcomesOf(content)).toEqual({ published: [A, B] });
  },
);

test.each([',', ';'])(
  "ThreatFox's export reads the same after a spreadsheet has saved it with %s",
  async (separator) => {
    const original = [
      '# ThreatFox IOCs: recent, in CSV #',
      '# "first_seen_utc","ioc_id","ioc_value","ioc_type","threat_type","tags","confidence_level"',
      `"2026-06-05 17:00:16", "1", "${A}", "domain", "botnet_cc", "c2,Lumma", "75"`,
      `"2026-06-05 17:00:17", "2", "http://${B}/x", "url", "payload_delivery", "None", "100"`,
    ].join('\n');
    const cell = (text = '') => (/[",;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
    const saved = parse(original, { relax_quotes: true, relax_column_count: true })
      .map((row) => Array.from({ length: 8 }, (_, at) => cell(row[at])).join(separator))
      .join('\r\n');
    const { entries } = await read(original);
    expect(entries).toHaveLength(2);
    expect((await read(saved)).entries).toEqual(entries);
  },
);

test('families are taken from tags, and a bar inside a tag stays there', async () => {
  const { entries } = await read(`url,tags\nhttp://${A}/x,"32-bit,Mozi,a|b"\nhttp://${B}/y,one|two`);
  expect(entries.map(({ context }) => context)).toMatchObject([
    { families: ['Mozi'], tags: ['32-bit', 'Mozi', 'a|b'] },
    { families: [], tags: ['one', 'two'] },
  ]);
  expect((await read(json([{ domain: A, tags: ['a|b'] }]))).entries[0].context.tags).toEqual(['a|b']);
});

test.each([
  ['comments', `# Phishing\n${A}\n\n# C2 servers\n${B}`],
  ['remarks', `${A} # phishing page\n${B} (C2)`],
  ['a sentence', 'The phishing page at a.bad[.]test sends what it steals to the C2 at b.bad[.]test every hour.'],
  ["a table's notes", `ioc,notes\n${A},Phishing page\n${B},Lumma C2`],
])('types are taken from %s', async (_, content) => {
  expect((await read(content)).entries.map(({ type }) => type)).toEqual(['phishing', 'botnet']);
});

test.each([`# Title: Malware and phishing hosts\n${A}`, `C:\n\n- a.bad[.]test - GET /payload.exe`])(
  '%j states no type',
  async (content) => {
    expect((await read(content)).entries.map(({ type }) => type)).toEqual([undefined]);
  },
);
