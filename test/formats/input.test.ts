import { truncateSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { openFile } from '../../src/formats/input/file.js';
import { readList } from '../../src/formats/read.js';
import { read } from '../support/entries.js';
import { names, tempFile } from '../support/temp.js';

const TEXT = '# für alle\nbücher.bad.test\na.bad.test\n';
const utf16 = (text) => Buffer.from(text, 'utf16le');
const utf32 = (text) => Buffer.from(Uint32Array.from([...text], (char) => char.codePointAt(0)).buffer);

test.each([
  ['UTF-8 with a mark', `\ufeff${TEXT}`],
  ['CRLF', TEXT.replaceAll('\n', '\r\n')],
  ['CR', TEXT.replaceAll('\n', '\r')],
  ['no final line end', TEXT.trim()],
  ['UTF-16LE', utf16(`\ufeff${TEXT}`)],
  ['UTF-16LE with no mark', utf16(TEXT)],
  ['UTF-16BE', utf16(`\ufeff${TEXT}`).swap16()],
  ['UTF-32', utf32(`\ufeff${TEXT}`)],
  ['Windows-1252', Buffer.from(TEXT, 'latin1')],
  ['UTF-8 with a stray byte in a comment', Buffer.concat([Buffer.from('#\xff\n', 'latin1'), Buffer.from(TEXT)])],
  ['gzip', gzipSync(TEXT)],
  ['gzip twice', gzipSync(gzipSync(utf16(TEXT)))],
  ['two gzip members', Buffer.concat([gzipSync('bücher.bad.test\n'), gzipSync('\ufeffa.bad.test\n')])],
  ['a code fence', `\`\`\`text\n${TEXT}\`\`\`\n`],
])('%s reads like a clean file', async (_, content) => {
  expect(await read(content)).toMatchObject({ names: ['xn--bcher-kva.bad.test', 'a.bad.test'], skipped: [] });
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
  ['a web page', '<!doctype html><p>see a.bad.test</p>', /web page/],
  ['a page fragment', '\n <div class="x">\na.bad.test\n</div>', /web page/],
  ['a binary', Buffer.from(Array.from({ length: 3000 }, (_, index) => (index * 7) % 256)), /binary/],
  ['a PDF', '%PDF-1.7\na.bad.test', /PDF/],
  ['cut-off gzip', packed.subarray(0, -100), /cut off/],
  ['damaged gzip', Buffer.concat([packed.subarray(0, -8), Buffer.alloc(8, 1)]), /damaged/],
  ['an error text', 'Rate limit exceeded. Please see\nhttps://feeds.example/faq', /error message/],
  ['an empty file', ' \n', /empty/],
  ['a line past the limit', `a.bad.test\n${'a'.repeat(2 ** 20 + 1)}`, /Line 2 is longer than 1 MB/],
])('%s is refused', async (_, content, message) => {
  await expect(read(content)).rejects.toThrow(message);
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
