import * as fs from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fileInput } from '../../src/sensor/chunks.js';
import { localSite } from '../../src/sensor/site.js';
import { loadState } from '../../src/sensor/state.js';
import { Tailer } from '../../src/sensor/tailer.js';
import { tempDir } from '../support/temp.js';

/** A log, the ways in which it is rotated, and a reader that can be restarted from its saved state. */
function rotatingLog(pattern = 'app.log') {
  const dir = tempDir();
  const path = join(dir, 'app.log');
  const site = localSite([], Date.now, () => undefined);
  let state = loadState(undefined, Date.now() - 1000);
  const open = () => fileInput(new Tailer([join(dir, pattern)], state, site), site, false);
  let input = open();
  let text = '';
  const logs = [];

  function shift() {
    for (let age = 30; age >= 1; age--) {
      for (const end of ['', '.gz'])
        if (fs.existsSync(`${path}.${age}${end}`)) fs.renameSync(`${path}.${age}${end}`, `${path}.${age + 1}${end}`);
    }
  }
  return {
    path,
    logs,
    lines: () => text.split('\n').slice(0, -1),
    write: (more) => fs.appendFileSync(path, more),
    close: () => input.close(),
    async read() {
      for await (const chunk of input.chunks()) {
        text += chunk.bytes;
        logs.push(chunk.log);
        chunk.pass();
      }
    },
    async restart() {
      await input.close();
      state = JSON.parse(JSON.stringify(state));
      input = open();
    },
    rename() {
      if (!fs.existsSync(path)) return;
      shift();
      fs.renameSync(path, `${path}.1`);
    },
    copy() {
      shift();
      fs.copyFileSync(path, `${path}.1`);
    },
    copytruncate() {
      if (!fs.existsSync(path)) return;
      this.copy();
      fs.truncateSync(path);
    },
    compress() {
      if (!fs.existsSync(`${path}.1`)) return;
      fs.writeFileSync(`${path}.1.gz`, gzipSync(fs.readFileSync(`${path}.1`)));
      fs.rmSync(`${path}.1`);
    },
  };
}

test.each(['app.log', 'app.log*'])(
  'whatever happens to %s, running or stopped, each line is read once',
  async (pattern) => {
    const step = fc.constantFrom(
      'write',
      'write',
      'write',
      'read',
      'read',
      'restart',
      'rename',
      'copytruncate',
      'compress',
    );
    await fc.assert(
      fc.asyncProperty(fc.array(step, { minLength: 8, maxLength: 25 }), async (steps) => {
        const log = rotatingLog(pattern);
        const written = [];
        for (const name of [...steps, 'read']) {
          if (name !== 'write') await log[name]();
          else
            log.write(
              `${written[written.push(`line ${written.length} ${'x'.repeat((written.length * 577) % 1500)}`) - 1]}\n`,
            );
        }
        await log.close();
        expect(log.lines().sort()).toEqual(written.sort());
      }),
      { seed: 1, numRuns: 200 },
    );
  },
);

test('a half-written line waits, and a renamed or deleted file is finished', async () => {
  const log = rotatingLog();
  const writer = fs.openSync(log.path, 'a');
  fs.writeSync(writer, 'one\ntw');
  await log.read();
  await log.restart();
  log.rename();
  await log.read();
  fs.writeSync(writer, 'o\n');
  await log.read();
  fs.writeSync(writer, 'three\n');
  fs.rmSync(`${log.path}.1`);
  log.write('four\n');
  await log.read();
  await log.close();
  fs.closeSync(writer);
  expect(log.lines()).toEqual(['one', 'two', 'three', 'four']);
});

test('reading in the middle of a copytruncate repeats nothing', async () => {
  const log = rotatingLog();
  log.write('one\n');
  await log.read();
  log.copy();
  log.write('two\n');
  await log.read();
  fs.truncateSync(log.path);
  log.write('three\n');
  await log.read();
  await log.close();
  expect(log.lines()).toEqual(['one', 'two', 'three']);
});

test.each(['rename', 'copytruncate'])('lines that are all alike survive a %s', async (rotation) => {
  const log = rotatingLog();
  log.write('same\n'.repeat(3));
  await log.read();
  await log.restart();
  log.write('same\n'.repeat(2));
  log[rotation]();
  log.write('same\n'.repeat(4));
  await log.read();
  await log.read();
  await log.close();
  expect(log.lines()).toHaveLength(9);
});

test('generations from before the first start are left alone', async () => {
  const log = rotatingLog();
  fs.writeFileSync(`${log.path}.1`, 'old\n');
  fs.utimesSync(`${log.path}.1`, 1, 1);
  log.write('new\n');
  await log.read();
  await log.close();
  expect(log.lines()).toEqual(['new']);
});

test("a quiet log keeps its reader, but a log that was rotated away and finished doesn't", async () => {
  const log = rotatingLog('app.log*');
  async function readAndFallQuiet(line) {
    log.write(line);
    const anHourAgo = new Date(Date.now() - 3_600_000);
    fs.utimesSync(log.path, anHourAgo, anHourAgo);
    await log.read();
    await log.read();
  }
  await readAndFallQuiet('one\n');
  await readAndFallQuiet('two\n');
  log.rename();
  await readAndFallQuiet('three\n');
  fs.appendFileSync(`${log.path}.1`, 'late\n');
  await log.read();
  await log.close();
  expect(log.lines()).toEqual(['one', 'two', 'three', 'late']);
  expect(log.logs.map((own) => log.logs.indexOf(own))).toEqual([0, 0, 2, 3]);
});
