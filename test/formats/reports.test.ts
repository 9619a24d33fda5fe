import { expect, test } from 'vitest';
import { read } from '../support/entries.js';

const [A, B, GOOD] = ['a.bad.test', 'b.bad.test', 'good.example'];

async function sorted(content) {
  const { entries } = await read(content);
  const names = (isDoubted) => [
    ...new Set(entries.filter(({ doubt }) => Boolean(doubt) === isDoubted).map(({ value }) => value)),
  ];
  return { listed: names(false), review: names(true) };
}

test.each([
  [
    'a pasted mail',
    `Hi team,\n\n> Please block these:\n> - a[.]bad[.]test, hxxps://b(.)bad[.test/x\n\nThanks, and see https://${GOOD}/post`,
  ],
  ['half-closed dots', 'Seen today: a[.bad.]test and b{.}bad(dot)test'],
  [
    'bare names under a lead-in',
    `We saw this campaign in the mail of last week.\n\nC2 servers:\n  * ${A}\n  * ${B}:443\n\nAllowlisted:\n  * ${GOOD}`,
  ],
  [
    'headings within headings',
    `# Report\n\n## Indicators\n\n### Stage one\n\n- ${A}\n- ${B}\n\n## References\n\n- [A post](https://${GOOD}/x)`,
  ],
  [
    'a cell on each line',
    `== IoCs\n|===\n|Domain |Provider\n\n|a.bad[.]test\n|${GOOD}\n\n|b.bad[.]test\n|Hoster\n|===`,
  ],
  [
    'a column of kinds',
    `Some text.\n\n| Value | Kind |\n|--|--|\n| ${A} | domain |\n| invoice.zip | filename |\n| ${B} | domain |`,
  ],
  [
    'a remark in a row',
    `## Hosts\n| Domain | Note |\n|--|--|\n| ${A} | |\n| ${GOOD} | Legitimate service |\n| ${B} | Compromised legitimate site |`,
  ],
  [
    'nested YAML',
    `- name: One\n  references:\n    - url: https://${GOOD}/x\n  c2:\n    domains:\n      - ${A}\n  packages:\n    - com.maker.app\n  distribution: [${B}]`,
  ],
  [
    'text from a terminal',
    `# Notes\n\n${'Some text above it. '.repeat(20)}\n\n\x1b[1m| Domain |\x1b[0m\n|--|\n| ${A} |\n| \x1b[31m${B}\x1b[0m |`,
  ],
  ['Japanese prose', '通信先はa.bad[.]testとb.bad[.]testです。詳しくは次の報告を参照してください。'],
  ['Windows network paths', 'URLs:\n\\\\a.bad[.]test@SSL\\DavWWWRoot\\x.exe\n\\\\b.bad.test@8080\\share'],
])('the threats are found in %s', async (_, content) => {
  expect(await sorted(content)).toEqual({ listed: [A, B], review: [] });
});

test.each([
  [
    'a sentence',
    `The loader at a.bad[.]test is served to all visitors.\nIt then sends the stolen files on to ${GOOD} every hour.`,
  ],

  ['a line of a list', `${A}\n${A}\n${A}\n${A} copies ${GOOD}`],
])('a name that nothing marks goes to review, from %s', async (_, content) => {
  expect(await sorted(content)).toEqual({ listed: [A], review: [GOOD] });
});

test('a table whose headings mark nothing goes to review, and says how to choose a column', async () => {
  const content = `Eintrag,Anzahl\n${A},4\n${B},5`;
  expect(await sorted(content)).toEqual({ listed: [], review: [A, B] });
  expect((await read(content)).notes).toEqual([expect.stringContaining('--column 1')]);
});

test("a table in a report keeps its rows' markings", async () => {
  const { entries } = await read(
    `# Report\n\nSome text.\n\n| Domain | TLP |\n|--|--|\n| ${A} | amber |\n| ${B} | clear |`,
  );
  expect(entries.map(({ value, tlp }) => [value, tlp])).toEqual([
    [A, 'amber'],
    [B, 'clear'],
  ]);
});

test('the links of a mail in HTML and base64 are found', async () => {
  const body = Buffer.from(`<p>Sign in <a class="x" href="https://${A}/login?a=1&amp;b=2">here</a></p>`).toString(
    'base64',
  );
  const header =
    'From: x@sender.example\nTo: y@own.example\nMIME-Version: 1.0\nContent-Type: text/html\nContent-Transfer-Encoding: base64';
  expect(await sorted(`${header}\n\n${body}\n`)).toEqual({ listed: [], review: [A] });
});

const TITLE = '= Dropper -- Indicators of Compromise\n\n';

test.each([
  ['a link with its text', `${TITLE}https://${GOOD}/post/[Our post]\nhttps://${GOOD}[Blog]`],
  ['an attribute', `${TITLE}:scan-url: https://${GOOD}/scan/`],
  ['a wrapped sentence', `${TITLE}The whole story is available on\nhttps://${GOOD}[Blog] at\nhttps://${GOOD}/x`],
  ['a lead-in', `${TITLE}The full report is here:\nhttps://${GOOD}/x.pdf`],
  ['a list of targets', `${TITLE}== Network\n\n=== Services targeted by the stealer\n\n* ${GOOD}`],
  ['a copyright', `${TITLE}== Copyright\n\nhttps://${GOOD}`],
  ['files after their hash', `${TITLE}${'ab'.repeat(20)}: Viewer.app.zip, helper.dll.bbc\nViewer.app\\Contents\\run`],
])('nothing is taken from %s', async (_, start) => {
  expect(await sorted(`${start}\n\n== Domains\n\n${A}`)).toEqual({ listed: [A], review: [] });
});

test.each([
  `- port 443 - ${GOOD} - HTTPS traffic`,
  '- Received: from good[.]example',
  `- id-at-commonName=${GOOD}`,
  '- a.bad[.]test - GET /tag?src=hxxps://good[.]example/x.js',
  `"${GOOD}/rewrite": "/",`,
  '- [redacted]good[.]example',
  `$agent = "Crawler/2.1 (+http://${GOOD}/bot.html)"`,
  '\nLEGITIMATE SERVICES ABUSED BY THE ATTACKER:\n\n- good[.]example',
  `\n| URL | Package name |\n|--|--|\n| https://${GOOD}/app/1 | com.maker.app |`,
])('under a heading of threats, %j goes to review', async (line) => {
  const content = `INFECTION TRAFFIC:\n\n- port 80 - a.bad[.]test - GET /\n${line}`;
  expect(await sorted(content)).toEqual({ listed: [A], review: [GOOD] });
});

test.each([
  B,
  `C2: ${B}`,
  '[redacted].b.bad[.]test',
  '[redacted]-gov.b.bad[.]test',
  'hxxps[]://b.bad[.]test/x',
  'hxxps[:]//www.good[.]example@b.bad[.]test/us',
  'hxxps://b.bad[.]test/--/hXXps:/good[.]example/',
])('under a heading of threats, %j is one', async (line) => {
  expect(await sorted(`PHISHING DOMAINS:\n\n- a.bad[.]test\n- ${line}`)).toEqual({ listed: [A, B], review: [] });
});

test('a greeting does not make a mail a table', async () => {
  const content = 'Hi team,\nblock a[.]bad[.]test, b[.]bad[.]test\nThanks, Kim';
  expect(await sorted(content)).toEqual({ listed: [A, B], review: [] });
});
