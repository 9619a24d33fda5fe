import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { splicesFor } from '../../src/sync/patch.js';
import { risingSerial } from '../../src/sync/serial.js';
import { PIECE_SIZE, spliced } from '../../src/sync/splices.js';
import { reefbell } from '../support/command.js';
import { tempDir, tempFile } from '../support/temp.js';
import { web } from '../support/web.js';

test.each([1, 2, 997])('a patch of every %ith line of a file of several pieces equals a plain filter', async (step) => {
  const all = Array.from({ length: 40_000 }, (_, index) => `${'x'.repeat(index % 120)}${index}.test\n`);
  const path = tempFile(all.join(''));
  const lines = new Map(all.filter((_, index) => index % step === 0).map((line, index) => [line, index % 5 === 1]));
  lines.set('new.test\n', true).set('absent.test\n', false).set('.test\n', false);
  let text = '';
  for await (const piece of spliced(path, await splicesFor(path, lines))) text += piece.toString();
  expect(text.length).toBeGreaterThan(PIECE_SIZE / 4);
  expect(text === `${all.filter((line) => lines.get(line) !== false).join('')}new.test\n`).toBe(true);
  expect(await splicesFor(tempFile(text), lines)).toEqual([]);
});

test('a serial wraps as resolvers expect', () => {
  const last = 2 ** 32 - 1;
  expect([risingSerial(5, last), risingSerial(last, last), risingSerial(last, 5)]).toEqual([5, 0, 6]);
});

test('a list larger than the heap goes to disk', async () => {
  const text = `${'x'.repeat(58)}.test\n`.repeat(2 ** 20);
  const headers = { 'x-reefbell-cursor': '0-1', 'x-reefbell-size': text.length };
  const { url } = await web({ '/v1/lists/domains': (response) => response.writeHead(200, headers).end(text) });
  const output = join(tempDir(), 'list');
  const args = ['sync', '--server', url, '--format', 'domains', '--output', output, '--once'];
  expect(await reefbell().run(args, { env: { NODE_OPTIONS: '--max-old-space-size=48' } })).toMatchObject({ code: 0 });
  expect(readFileSync(output, 'latin1') === text).toBe(true);
});
