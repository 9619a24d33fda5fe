import { truncateSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { expect, test, vi } from 'vitest';
import { isEncoding } from '../../src/formats/input/decode.js';
import { openFile } from '../../src/formats/input/file.js';
import { readProtection } from '../../src/formats/protection.js';
import { readList } from '../../src/formats/read.js';
import { read } from '../support/entries.js';
import { names, tempFile } from '../support/temp.js';
import { world } from '../support/world.js';

const TEXT = '# für alle\nbücher.bad.test\na.bad.test\n';
const utf16 = (text) => Buffer.from(text, 'utf16le');
const utf32 = (text) => Buffer.from(Uint32Array.from([...text], (char) => char.codePointAt(0)).buffer);

test.each([
  ['UTF-8 with a mark', `\ufeff${TEXT}`],
  ['CRLF', TEXT.replaceAll('\n', '\r\n')],
  ['CR', TEXT.replaceAll('\n', '\r')],
  ['no final line end', TEXT.trim()],
  ['UTF-16LE', utf16(`\ufeff${TEXT}`)],
  ['UTF-16BE', utf16(`\ufeff${TEXT}`).swap16()],
  ['UTF-8 with a stray byte in a comment', Buffer.concat([Buffer.from('#\xff\n', 'latin1'), Buffer.from(TEXT)])],
  ['gzip', gzipSync(TEXT)],
  ['gzip twice', gzipSync(gzipSync(utf16(`\ufeff${TEXT}`)))],
  ['two gzip members', Buffer.concat([gzipSync('bücher.bad.test\n'), gzipSync('\ufeffa.bad.test\n')])],
  ['a code fence', `\`\`\`text\n${TEXT}\`\`\`\n`],
])('%s reads like a clean file', async (_, content) => {
  expect(await read(content)).toMatchObject({ names: ['xn--bcher-kva.bad.test', 'a.bad.test'], skipped: [] });
});

const bytes = (text) => Buffer.from(text, 'latin1');
const CYRILLIC = bytes('\xec\xe8\xf0.test\nplain.test\n');

async function opened(content, use) {
  const file = await openFile(tempFile(content));
  return use(file).finally(() => file.close());
}

function valuesIn(content, encoding) {
  return opened(content, async (file) => {
    const values = [];
    for await (const entries of (await readList(file, { encoding })).entries) {
      values.push(...entries.map((entry) => entry.value));
    }
    return values;
  });
}

test.each([
  ['windows-1251', CYRILLIC, ['мир.test', 'plain.test']],
  ['windows-1252', bytes('c\x9cur.test\n'), ['cœur.test']],
  ['shift_jis', bytes('\x93\xfa\x96\x7b.test\n'), ['日本.test']],
  ['utf-16le', utf16('мир.test\n'), ['мир.test']],
  ['utf-16be', utf16('мир.test\n').swap16(), ['мир.test']],
])('%s is read when it is named', async (encoding, content, values) => {
  expect(await valuesIn(content, encoding)).toEqual(values);
});

test('a byte-order mark wins over the named encoding', async () => {
  for (const content of ['\ufeffмир.test\n', utf16('\ufeffмир.test\n')]) {
    expect(await valuesIn(content, 'windows-1251')).toEqual(['мир.test']);
  }
});

test.each([
  ['Cyrillic', CYRILLIC],
  ['Western', bytes('b\xfccher.test\nplain.test\n')],
  ['mostly high bytes', Buffer.concat([bytes(`# ${'\xf1\xef\xe8\xf1\xee\xea '.repeat(900)}\n`), CYRILLIC])],
  ['a character cut off at the end', bytes('plain.test\nother.test\xd0')],
])('bad bytes cost only the name that they are in: %s', async (_, content) => {
  expect(await read(content)).toMatchObject({
    names: ['plain.test'],
    skipped: [expect.any(String)],
    notes: [expect.stringMatching(/not valid UTF-8.*--encoding/)],
  });
});

test('bad bytes outside a name need no note', async () => {
  const content = bytes('# caf\xe9\na.bad.test # caf\xe9\nhttp://b.bad.test/caf\xe9\n');
  expect(await read(content)).toMatchObject({ names: ['a.bad.test', 'b.bad.test'], skipped: [], notes: [] });
});

test('a scrap of UTF-16 in a comment does not make a file binary', async () => {
  const content = Buffer.concat([bytes('# The command was: '), utf16('cmd /c'), bytes(`\n${TEXT.slice(-11)}`)]);
  expect((await read(content)).names).toEqual(['a.bad.test']);
});

test('a protection list takes an encoding too', async () => {
  for (const content of [CYRILLIC, bytes('{"name":"x","list":["\xec\xe8\xf0.test","plain.test"]}')]) {
    const { rules } = await opened(content, (file) => readProtection(file, 'x', { encoding: 'cp1251' }));
    expect(rules.map((rule) => rule.value)).toEqual(['xn--h1ahn.test', 'plain.test']);
  }
});

test('only an encoding that can be read is one', async () => {
  expect(['UTF-8', 'latin1', 'koi8-r', 'utf-32', 'iso-2022-kr', 'hex', ''].filter(isEncoding)).toEqual([
    'UTF-8',
    'latin1',
    'koi8-r',
  ]);
  await expect(valuesIn(TEXT, 'hex')).rejects.toThrow(/no encoding "hex"/);
});

test('characters and line ends that fall across chunks are kept whole', async () => {
  for (const shift of ['', '#', '##']) {
    const { entries, skipped } = await read(`#${shift}\r\n${'üü.test\r\n'.repeat(100_000)}`);
    expect(skipped).toEqual([]);
    expect(entries.at(-1)).toEqual({ line: 100_001, value: 'xn--tdaa.test' });
    expect(new Set(entries.map((entry) => entry.value)).size).toBe(1);
  }
});

const packed = gzipSync(names(5000).join('\n'));
test.each([
  ['other XML', '<?xml version="1.0"?><rss><link>a.bad.test</link></rss>', /XML other than/],
  ['cut-off gzip', packed.subarray(0, -100), /cut off/],
  ['damaged gzip', Buffer.concat([packed.subarray(0, -8), Buffer.alloc(8, 1)]), /damaged/],
  ['an error text', 'Rate limit exceeded. Please see\nhttps://feeds.example/faq', /error message/],
  ['an empty file', ' \n', /empty/],
  ['a line past the limit', `a.bad.test\n${'a'.repeat(2 ** 20 + 1)}`, /Line 2 is longer than 1 MB/],
])('%s is refused', async (_, content, message) => {
  await expect(read(content)).rejects.toThrow(message);
});

test.each([
  ['a binary', Buffer.from(Array.from({ length: 3000 }, (_, index) => (index * 7) % 256))],
  [
    'a binary that spells a defanged name',
    bytes('\x7fELF\0\x01 some of the text in it is a long sentence x{.io \0\n\x02\xff'),
  ],
  ['UTF-16LE with no mark', utf16(TEXT)],
  ['UTF-16BE with no mark', utf16('пример.рф\n').swap16()],
  ['UTF-32 with no mark', utf32(TEXT)],
  ['UTF-32 with a mark', utf32(`\ufeff${TEXT}`)],
])('the import of %s is refused, with the likely cause', async (_, content) => {
  await expect((await world()).add(content)).rejects.toThrow(/--encoding|binary/);
});

test('more than 1 GB is refused before any of it is parsed, packed or not', async () => {
  const member = gzipSync(Buffer.alloc(2 ** 24, 'a.bad.test\n'));
  await expect(read(Buffer.concat(Array(65).fill(member)))).rejects.toThrow(/larger than 1 GB/);

  const path = tempFile('');
  truncateSync(path, 2 ** 30 + 1);
  const file = await openFile(path);
  await expect(readList(file)).rejects.toThrow(/larger than 1 GB/);
  await file.close();
});

test('other work gets its turn while a long protection list is read', async () => {
  const list = Array.from({ length: 50_000 }, (_, at) => `site${at}.test`);
  const parse = vi.spyOn(JSON, 'parse');
  let turns = 0;
  let isReading = true;
  const count = () => {
    if (parse.mock.calls.some(([text]) => text.includes('site49999'))) turns++;
    if (isReading) setImmediate(count);
  };
  count();
  const turnsTaken = await opened(JSON.stringify({ name: 'x', list }), (file) =>
    readProtection(file, 'x').then(() => turns),
  );
  isReading = false;
  parse.mockRestore();
  expect(turnsTaken).toBeGreaterThanOrEqual(4);
});
