import { open } from 'node:fs/promises';
import { describe, expect, test } from 'vitest';
import { readProtection } from '../../src/formats/protection.js';
import { read } from '../support/entries.js';
import { tempFile } from '../support/temp.js';

const A = 'a.bad.test';
const B = 'b.bad.test';
const GOOD = 'good.example';
const IP = '203.0.113.7';
const HASH = 'ab'.repeat(16);
const json = JSON.stringify;
const lines = (...texts) => texts.join('\n');

describe('only the threat is taken from', () => {
  test.each([
    ['a row that describes the file', `Indicator_type,Data\nDescription,https://${GOOD}/x\ndomain,${A}`],
    ['kinds under a heading for names', `Indicator,Data\nfilename,invoice.zip\ndomain_port,${A}:81`],
    ['kinds under any heading', `value,what\n${A},hostname\ninstall.sh,file`],
    ['kinds with no header', `domain,${A}\nfilename,invoice.zip`],
    ['a table of hashes with one name', `type,Data\n${`md5,${HASH}\n`.repeat(9)}domain,${A}`],
    ['remarks under a heading for names', `#domain,ioc\n${A},Seen in a C2 beacon`],
    ['a column of file names', `${HASH},invoice.zip,${A}\n${HASH},photo.exe,${A}`],
    ['a Polish register', `AdresDomeny\tDataWykreslenia\n${A}\t\n${GOOD}\t2024-01-31`],
    ['a French sheet', `Site officiel;Domaine frauduleux\n${GOOD};${A}`],
    ['a Russian sheet', `Сайт;Домен\n${GOOD};${A}`],
    ['imitations', `domain,lookalike\n${GOOD},${A}`],
    ['a yes or no under a heading for imitations', json([{ domain: A, lookalike: true }])],
    ['permutations', `fuzzer,domain\n*original,${GOOD}\naddition,${A}`],
    ['actions', `IndicatorValue,Action\n${A},Block\n${GOOD},Allowed`],
    ['statuses', `domain,status\n${A},active\n${GOOD},delisted\n${GOOD},Legitimate but abused`],
    ['flags', `url,is_phishing,whitelisted\n${A},True,\n${GOOD},False,\n${GOOD},1,yes`],
    ['empty deletion dates', json([{ domain: A, deleted_at: '0001-01-01T00:00:00Z', revoked: false }])],
    ["IntelMQ's fields", `feed.url,source.reverse_dns,source.fqdn\nhttps://${GOOD},r.${GOOD},${A}`],
    ["MISP's CSV", `type,value,to_ids\ntarget-machine,${GOOD},1\nhostname|port,${A}|80,1`],
    ["a spreadsheet's cells", `domain,type\n"=HYPERLINK(""http://${A}"")",c2\n${A} (loader),c2`],
    [
      'two Markdown tables',
      `| Domain | By |\n|---|---|\n| ${A} | x |\n\n| File | MD5 |\n|---|---|\n| a.zip | ${HASH} |`,
    ],
    ['Markdown sections', `## Files\n${HASH}\nrun.sh\n\n## References\nhttps://${GOOD}/x\n\nhttp://${A}/`],
    ['plain sections', `Domains:\n${A}\nFile names:\nrun.py\nPackages:\n- com.maker.app`],
    ['a comment that only looks like a section', `# Files\n${A}\n# References\n${A}`],
    ['links after names', lines(A, A, A, `${A} https://${GOOD}/x`, `${A},https://${GOOD}/y`, `${A} ${GOOD}/z`)],
    [
      'a report',
      lines(
        'This is what we saw on the day of the attack.',
        'REFERENCE:',
        '- hxxps://good[.]example/post',
        'TRAFFIC:',
        '* `++http://a.bad[.]test++` impersonates good[.]example',
        '- port 443 - good[.]example - TLS traffic, not inherently malicious',
        `More at https://${GOOD}/search/a.bad[.]test`,
        'LEGITIMATE SITES:',
        '- good[.]example',
      ),
    ],
    ['JSON sections', json({ targetedDomains: [GOOD], malware: { filenames: ['a.zip'] }, phishing_links: [A] })],
    [
      'reports with indicators inside',
      json([{ url: `https://${GOOD}`, indicators: [{ indicator: A }, { indicator: GOOD, is_active: 0 }] }]),
    ],
    [
      'wrapped records',
      json([{ threat: { indicator: { url: { domain: A } } } }, { verdict: 'benign', task: { url: GOOD } }]),
    ],
    ['names as keys', json({ [A]: { category: 'phishing' }, [GOOD]: 'phish.bad.test', 'fine.example': 'safe' })],
    [
      'a MISP event with a false positive',
      json({
        Event: {
          Attribute: [
            { type: 'domain', value: A },
            { type: 'domain', value: GOOD, Tag: [{ name: 'false-positive' }] },
          ],
        },
      }),
    ],
    ['proxy rules', `DOMAIN-SUFFIX,${A},REJECT\nDOMAIN,${GOOD},DIRECT\nDOMAIN-KEYWORD,${GOOD}`],
    ['a rule set', `payload:\n  - '+.${A}'\n  - DOMAIN,${A}`],
    ['BIND zones', `zone "${A}" { type master; file "null.zone"; };\nzone "${GOOD}" { type master; file "db.own"; };`],
    ['SmartDNS rules', `address /${A}/#\naddress /${GOOD}/-`],
    ['MikroTik commands', `/ip dns static\nadd address=0.0.0.0 name=${A}\nadd name="${GOOD}" address=${IP}`],
    ['match patterns', `*://*.${A}/*\n*://${GOOD}/user/*\n@*://${GOOD}/*`],
    ['rewrites', `||${A}^$dnsrewrite=NXDOMAIN\n||${GOOD}^$dnsrewrite=${IP}`],
  ])('%s', async (_, content) => {
    expect([...new Set((await read(content)).names)]).toEqual([A]);
  });
});

test.each([
  json([{ ip_address: IP, hostname: `static.${GOOD}`, as_number: 64496 }]),
  `ipAddress,domain,isp\n${IP},${GOOD},Good`,
  `${IP}\t# 2024-01-31\thost.${GOOD}`,
])("an address's provider is not listed: %j", async (content) => {
  expect((await read(content)).names).toEqual([IP]);
});

test.each([
  `alert dns any any -> any any (msg:"x"; content:"${A}"; reference:url,${GOOD}/x; sid:1;)`,
  `Start\tEnd\tNetblock\tName\n203.0.113.0\t203.0.113.255\t24\t${GOOD}`,
])('nothing is listed, and the line is counted: %j', async (content) => {
  expect(await read(content)).toMatchObject({ names: [], skipped: [expect.any(String)] });
});

test.each([
  [`url,label\n${A},1\n${GOOD},0`, /is_malicious/],
  [lines(json({ domain: GOOD, ActionType: 'block' }), json({ domain: GOOD, ActionType: 'unblock' })), /log of changes/],
])('%j is refused, since it mixes innocent names in', async (content, message) => {
  await expect(read(content)).rejects.toThrow(message);
});

test.each([
  `domain: ${A}\n2024-01-31 ${B}`,
  `${A} - it copies the page of ${GOOD}\n${B} 2024-01-31 found in a text message`,
  `id,domain\n#REF!,${A}\n#N/A,${B}\n#3,${GOOD}`,
  'a[.bad.]test\nb[,]bad[,]test',
  'hxxps//a.bad[.]test\nhttp[s]://b.bad[.]test',
  json({ objects: [{ type: 'indicator', id: 'indicator--1', pattern: `[hostname:value IN ('${A}', '${B}')]` }] }),
])('both names are read from %j', async (content) => {
  expect((await read(content)).names).toEqual([A, B]);
});

test('a step of an attack is not taken for its type', async () => {
  const Tag = [{ name: 'misp-galaxy:mitre-attack-pattern="Exfiltration Over C2 Channel"' }];
  for (const content of [
    json({ Event: { Attribute: [{ type: 'domain', value: A }], Tag } }),
    `category,type,value,to_ids\nPayload delivery,url,http://${A},1`,
  ]) {
    expect((await read(content)).entries).toMatchObject([{ value: A, type: undefined }]);
  }
});

test("a row's end date and break-in are kept", async () => {
  expect((await read(`domain,status,ExpirationTime\n${A},compromised,2024-01-31`)).entries).toMatchObject([
    { compromised: true, validUntil: Date.parse('2024-01-31') },
  ]);
});

test('rows that are marked as innocent can be protected', async () => {
  const file = await open(tempFile(`domain,action\n${GOOD},allow`));
  const { rules } = await readProtection(file, 'own').finally(() => file.close());
  expect(rules).toEqual([{ kind: 'site', value: GOOD }]);
});
