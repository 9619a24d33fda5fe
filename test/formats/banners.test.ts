import { expect, test } from 'vitest';
import { read } from '../support/entries.js';

const BODY = 'The loader was seen to call home to a[.]bad[.]test in March.\n\nb[.]bad[.]test\n';

async function markings(content) {
  return (await read(content)).entries.map((entry) => entry.tlp);
}

test.each([
  ['TLP:AMBER', 'amber'],
  ['tlp: green', 'green'],
  ['TLP WHITE', 'clear'],
  ['# Weekly report on the energy sector TLP:RED', 'red'],
  ['TLP:AMBER indicators for the energy sector', 'amber'],
  ['Subject: [TLP:AMBER+STRICT] New loader in the wild', 'amber+strict'],
  ['**TLP:** AMBER\\+STRICT', 'amber+strict'],
  ['Traffic Light Protocol (TLP): Amber', 'amber'],
  ['TLP: 🔴 RED', 'red'],
  ['TLP:ROUGE', 'red'],
  ['---\ntitle: Loader\ntlp: "amber"\n---', 'amber'],
  ['| Item | Detail |\n|---|---|\n| TLP                  | AMBER |', 'amber'],
  ['| Date | TLP | Author |\n|---|---|---|\n| March | **AMBER** | Our team |', 'amber'],
  ['TLP:\nAMBER', 'amber'],
  ['# Loader\n<b>TLP:</b>&nbsp;<span style="color:#FFC000">AMBER</span>', 'amber'],
  ['<!-- TLP:GREEN -->', 'green'],
  ['![marking](https://img.shields.io/badge/TLP-AMBER%2BSTRICT-orange)', 'amber+strict'],
  ['This document is marked TLP:AMBER. Recipients may share it with their clients.', 'amber'],
  ['The contents of the report are TLP:GREEN and may be shared with peers.', 'green'],
  ['We share the indicators below with our members under TLP:AMBER.', 'amber'],
  ['Please handle as TLP:RED and do not forward it to the vendor.', 'red'],
  ['Do not forward this TLP:AMBER report to the press.', 'amber'],
  ['This advisory contains TLP:AMBER information from our partners.', 'amber'],
  ['Note that TLP:AMBER applies to all of the names.', 'amber'],
  ['All the names in the report are provided to you as\nTLP:AMBER and stay so.', 'amber'],
  ['It was previously TLP:GREEN and is now TLP:AMBER.', 'amber'],
  ['The following indicators have a TLP:AMBER designation.', 'amber'],
  ['Recipients may share TLP:AMBER information with their own staff.', 'amber'],
  ['The names were given to us under TLP:AMBER.', 'amber'],
  ['# IOCs for the campaign, TLP:AMBER, not for the press', 'amber'],
  ['This is a TLP:RED advisory for the sector.', 'red'],
  ['Dieses Dokument ist als TLP:AMBER eingestuft.', 'amber'],
  ['TLP:CLEAR\n\nTLP:RED', 'red'],
])('%j marks a report', async (banner, tlp) => {
  expect(await markings(`${banner}\n\n${BODY}`)).toEqual([tlp, tlp]);
});

test.each([
  'The actor leaked a TLP:RED memo from the ministry.',
  'The lure was a document marked TLP:AMBER.',
  'In this post we show how the actor forged TLP:RED labels.',
  'We never publish TLP:AMBER or TLP:RED material on this blog.',
  'This report does not contain TLP:RED information.',
  'Among the files that the actor took from the ministry was a\nTLP:RED memo on the budget.',
  'TLP:RED documents were among the stolen files.',
  'If a report is marked TLP:RED, we leave it out.',
  'This advisory was originally released as TLP:AMBER.',
  'The decoy claims to be a TLP:RED advisory.',
  'The lure is a PDF with a TLP:RED header.',
  'A partner shared a TLP:RED report with the police.',
  'Our partners can ask for the TLP:AMBER version.',
])('%j marks nothing, and the user is told', async (sentence) => {
  const { entries, notes } = await read(`${sentence}\n\n${BODY}`);
  expect(entries.map((entry) => entry.tlp)).toEqual([undefined, undefined]);
  expect(notes).toEqual([expect.stringMatching(/^Line \d only mentions TLP:(RED|AMBER)\./)]);
});

test('a report that was downgraded has its new marking', async () => {
  expect(await markings(`Downgraded from TLP:AMBER to TLP:CLEAR.\n${BODY}`)).not.toContain('amber');
  expect(await markings(`TLP:CLEAR (formerly TLP:AMBER)\n${BODY}`)).toEqual(['clear', 'clear']);
});

test.each([
  ['domains', '# TLP:AMBER\na.bad.test\nb.bad.test'],
  ['domains', 'TLP:AMBER\na.bad.test\nb.bad.test'],
  ['hosts', '# Classification: TLP:AMBER\n0.0.0.0 a.bad.test\n0.0.0.0 b.bad.test'],
  ['adblock', '! TLP:AMBER\n||a.bad.test^\n||b.bad.test^'],
  ['rpz', '; TLP:AMBER\n@ SOA ns root 1 2 3 4 5\na.bad.test CNAME .\nb.bad.test CNAME .'],
  ['csv', 'TLP:AMBER,\ndomain,type\na.bad.test,malware\nb.bad.test,malware'],
  ['csv', 'TLP,AMBER\ndomain,type\na.bad.test,malware\nb.bad.test,malware'],
  ['csv', 'domain,type\na.bad.test,malware\nb.bad.test,malware\nTLP:AMBER,'],
  ['jsonl', '# TLP:AMBER\n{"domain":"a.bad.test"}\n{"domain":"b.bad.test"}'],
])('a banner marks all of a %s file: %j', async (format, content) => {
  expect(await read(content)).toMatchObject({ format, entries: [{ tlp: 'amber' }, { tlp: 'amber' }], skipped: [] });
});

test('a footer far below marks the names above it', async () => {
  const names = Array.from({ length: 30_000 }, (_, index) => `n${index}.bad.test\n`).join('');
  expect(new Set(await markings(`${names}# TLP:RED\n`))).toEqual(new Set(['red']));
});

test('a marking beside one name is for that name alone', async () => {
  expect(await markings('a.bad.test\nb.bad.test # TLP:RED\nc.bad.test')).toEqual([undefined, 'red', undefined]);
});

test('a name or a path is no marking', async () => {
  const list = 'tlp-red.test\ntlp.red\nhttp://a.bad.test/TLP:RED/x\ntlp-amber[.]test';
  expect(await markings(list)).toEqual([undefined, undefined, undefined, undefined]);
});

test('a legend of the colours is no marking, but a banner beside it is', async () => {
  const legend = 'TLP:RED - named people only\nTLP:AMBER - your clients\nTLP:GREEN - your peers\nTLP:CLEAR - anyone\n';
  expect(await markings(`${BODY}\n${legend}`)).toEqual([undefined, undefined]);
  expect(await markings(`TLP:GREEN\n${legend}\n${BODY}`)).toEqual(['green', 'green']);
});

test('joined reports keep their own markings only if each has it above and below', async () => {
  const enclosed = '# TLP:CLEAR\na.bad.test\n# TLP:CLEAR\n# TLP:RED\nb.bad.test\n# TLP:RED\n';
  expect(await markings(enclosed)).toEqual(['clear', 'red']);
  expect(await read('# TLP:CLEAR\na.bad.test\n# TLP:RED\nb.bad.test\n')).toMatchObject({
    entries: [{ tlp: 'red' }, { tlp: 'red' }],
    notes: [expect.stringContaining('the stricter marks the whole file')],
  });
});
