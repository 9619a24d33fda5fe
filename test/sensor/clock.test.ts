import * as fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../src/core/time.js';
import { fileInput } from '../../src/sensor/chunks.js';
import { Collector } from '../../src/sensor/collector.js';
import { runSensor } from '../../src/sensor/run.js';
import { localSite } from '../../src/sensor/site.js';
import { loadState, saveState } from '../../src/sensor/state.js';
import { Tailer } from '../../src/sensor/tailer.js';
import { QUIET } from '../support/logs.js';
import { alertLine } from '../support/reports.js';
import { tempDir, tempFile } from '../support/temp.js';
import { web } from '../support/web.js';
import { eventually } from '../support/world.js';

/** A wall clock that can be set, and a monotonic one that starts at 0 and can be moved on. */
function clocks() {
  const time = {
    setBy: 0,
    passed: -performance.now(),
    clock: () => Date.now() + time.setBy,
    monotonic: () => performance.now() + time.passed,
  };
  return time;
}

/** A log whose files are dated by the given clock, and its reader. */
function datedLog(time) {
  const dir = tempDir();
  const path = join(dir, 'app.log');
  let input;
  let state;
  const log = {
    path,
    text: '',
    write(file, text, age = 0) {
      fs.appendFileSync(file, text);
      const date = new Date(time.clock() - age);
      fs.utimesSync(file, date, date);
    },
    async start() {
      await input?.close();
      if (state) saveState(dir, state);
      state = loadState(dir, time.clock());
      const site = localSite([], time.clock, QUIET.say, time.monotonic);
      input = fileInput(new Tailer([path], state, site), site, false);
    },
    async read() {
      for await (const chunk of input.chunks()) {
        log.text += chunk.bytes;
        chunk.pass();
      }
    },
  };
  onTestFinished(() => input.close());
  return log;
}

describe.each([
  ['back an hour', -HOUR],
  ['forward a year', 365 * DAY],
])('with the clock set %s', (_how, step) => {
  test('a sensor tries again, refreshes its list and checks in, each at its usual pace', async () => {
    const time = clocks();
    const reported = [];
    let isDown = true;
    const { url, requests } = await web({
      '/v1/sensor/health': '{"approved":true}',
      '/v1/sensor/list?times=true&types=true': (response) =>
        response.writeHead(200, { 'x-reefbell-cursor': '1' }).end(),
      '/v1/changes?after=1&limit=2000&times=true&kind=domain': '{"data":[],"next":"1","more":false}',
      '/v1/reports': async (response, request) => {
        const { reports } = JSON.parse(Buffer.concat(await request.toArray()));
        if (isDown) return response.writeHead(503).end();
        reported.push(...reports.map(({ domain }) => domain));
        return response.end('{"accepted":1,"rejected":[]}');
      },
    });
    const asked = (path) => requests.filter((request) => request.url.startsWith(path)).length;
    const [log, said, stopping] = [tempFile(alertLine('first.test')), [], new AbortController()];
    const running = runSensor({
      ...QUIET,
      ...time,
      once: false,
      input: [log],
      server: url,
      token: 'sn_x',
      state: tempDir(),
      say: (text) => said.push(text),
      signal: stopping.signal,
    });
    onTestFinished(() => {
      stopping.abort();
      return running;
    });
    await eventually(() => said.join()).toMatch(/503/);
    time.setBy = step;
    isDown = false;
    await eventually(() => reported).toEqual(['first.test']);
    fs.appendFileSync(log, alertLine('second.test'));
    await eventually(() => reported).toContain('second.test');
    // One at the start, and one for the first line.
    expect(asked('/v1/sensor/health')).toBe(2);

    const refreshes = asked('/v1/changes');
    time.passed += MINUTE;
    await eventually(() => [asked('/v1/sensor/health'), asked('/v1/changes')]).toEqual([3, refreshes + 1]);
  });

  test('a report and a warning are repeated after an hour, and a date ages as time passes', () => {
    const time = clocks();
    const said = [];
    const site = localSite([], time.clock, (text) => said.push(text), time.monotonic);
    const collector = new Collector(site);
    const date = time.clock();
    function repeat() {
      site.warn('again');
      collector.finding({ host: 'bad.test', addresses: [], type: 'malware', confidence: 0.9, reason: '', time: date });
      return [said.length, collector.size, Math.round(site.ageOf(date) / HOUR)];
    }
    expect(repeat()).toEqual([1, 1, 0]);
    time.setBy = step;
    expect(repeat()).toEqual([1, 1, 0]);
    time.passed += HOUR;
    expect(repeat()).toEqual([2, 2, 1]);
  });

  test.each(['running', 'restarted'])('and right again, a %s sensor loses no line to a rotation', async (how) => {
    const time = clocks();
    const log = datedLog(time);
    log.write(`${log.path}.9`, 'from before the first start\n', 10 * MINUTE);
    log.write(log.path, 'start\n');
    await log.start();
    await log.read();
    for (const [index, setBy] of [step, 0].entries()) {
      time.setBy = setBy;
      if (how === 'restarted') await log.start();
      log.write(log.path, `unread ${index}\n`);
      log.write(`${log.path}.${2 - index}`, fs.readFileSync(log.path));
      fs.truncateSync(log.path);
      log.write(log.path, `new ${index}\n`);
      await log.read();
      await log.read();
    }
    expect(log.text).toBe('start\nunread 0\nnew 0\nunread 1\nnew 1\n');
  });

  test("a rotated file's half-written line waits for its minute", async () => {
    const time = clocks();
    const log = datedLog(time);
    log.write(log.path, 'one\ntw');
    await log.start();
    await log.read();
    fs.renameSync(log.path, `${log.path}.1`);
    time.setBy = step;
    await log.read();
    expect(log.text).toBe('one\n');
    time.passed += 2 * MINUTE;
    await log.read();
    expect(log.text).toBe('one\ntw');
  });
});
