import { execFile } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { programPath } from '../../harness/programs.js';
import { lacksProgram } from '../support/needs.js';
import { names } from '../support/temp.js';
import { KEY, memorySource, OLD_KEY, serve, ZONE } from './support.js';

const UNVERIFIED = /couldn't verify|could not be validated|failed|expected a TSIG/i;

function dig({ port }, { name, secret, algorithm = 'hmac-sha256' }, ...question) {
  const key = `${algorithm}:${name}:${secret.toString('base64')}`;
  const options = ['-r', '@127.0.0.1', '-p', `${port}`, '-y', key, '+time=30', ...question];
  return new Promise((resolve) =>
    execFile(programPath('dig'), options, { maxBuffer: 1e8 }, (_, out, err) => resolve(out + err)),
  );
}

describe.skipIf(lacksProgram('dig'))('with a real dig', () => {
  test.each([KEY, OLD_KEY])('every message of an AXFR and an IXFR verifies, with key %#', async (key) => {
    const source = memorySource(names(3000));
    const server = await serve(source);
    const whole = await dig(server, key, ZONE, 'AXFR');
    expect(whole).toMatch(/XFR size: 6003 records \(messages 8,/);
    expect(whole.match(/TSIG\s+hmac-sha256/g)).toHaveLength(8);
    source.change(names(2000, 'm'));
    const difference = await dig(server, key, ZONE, 'IXFR=100');
    expect(difference).toMatch(/XFR size: 10004 records \(messages 1\d,/);
    expect(whole + difference).not.toMatch(UNVERIFIED);
  });

  test.each([
    ['NOERROR', [ZONE, 'SOA']],
    ['NOERROR', [ZONE.toUpperCase(), 'SOA', '+tcp']],
    ['NOERROR', [ZONE, 'IXFR=1', '+notcp', '+comments']],
    ['NOERROR', [ZONE, 'IXFR=100', '+comments']],
    ['REFUSED', [`bad.test.${ZONE}`, 'A']],
    ['NOTIMP', [ZONE, 'SOA', '+opcode=notify']],
  ])('%s is signed, for %j', async (status, question) => {
    const output = await dig(await serve(memorySource()), KEY, ...question);
    expect(output).toContain(`status: ${status}`);
    expect(output).toMatch(/TSIG\s+hmac-sha256\. \d+ 300 32 /);
    expect(output).not.toMatch(UNVERIFIED);
  });

  test.each([
    ['BADSIG', { ...KEY, secret: Buffer.alloc(32, 9) }],
    ['BADKEY', { ...KEY, name: 'other.test' }],
    ['BADKEY', { ...KEY, algorithm: 'hmac-sha1' }],
    ['BADTRUNC', { ...KEY, algorithm: 'hmac-sha256-128' }],
  ])('a wrong key gets %s, even from an allowed address', async (error, key) => {
    const output = await dig(await serve(memorySource(['bad.test'], ['127.0.0.1/32'])), key, ZONE, 'AXFR');
    expect(output).toContain(error);
    expect(output).not.toContain('CNAME');
  });

  test('a wrong clock gets a signed BADTIME', async () => {
    const server = await serve(memorySource());
    server.time.now += 3_600_000;
    const output = await dig(server, KEY, ZONE, 'SOA');
    expect(output).toMatch(/ 300 32 .* BADTIME 6 /);
    expect(output).toContain('clocks are unsynchronized');
  });
});
