import { chmodSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { programPath } from '../../harness/programs.js';
import { lacksNamespaces, lacksProgram } from '../support/needs.js';
import { tempDir } from '../support/temp.js';
import { eventually } from '../support/world.js';
import { BLOCKED, blockedBy, siteFor } from './links.js';

test.skipIf(lacksProgram('squid') || lacksNamespaces())(
  'Squid blocks the listed links alone, and follows a removal',
  async () => {
    const { steps, start, run, withdraw } = await siteFor('Squid');
    const dir = tempDir();
    chmodSync(dir, 0o777);
    const [fetchList, rules] = steps.map((lines) => lines.replaceAll('/etc/squid', dir));
    // With nowhere to forward to, a link that is let through fails at once, and not with 403.
    const settings = `http_port 127.0.0.1:3128
    pid_filename none
    cache_log /dev/null
    access_log none
    pinger_enable off
    dns_nameservers 127.0.0.1
    never_direct allow all
    ${rules}
    http_access allow all`;
    writeFileSync(join(dir, 'squid.conf'), settings);
    await run('sh', ['-c', fetchList]);
    const squid = start(programPath('squid'), ['-N', '-n', `test${process.pid}`, '-f', join(dir, 'squid.conf')]);
    const statusOf = (link) =>
      run('curl', ['-sg', '-x', '127.0.0.1:3128', '-o', '/dev/null', '-w', '%{http_code}', link]);
    const isBlocked = async (link) => (await statusOf(link)) === '403';

    await eventually(() => statusOf('http://reefbell-check.invalid/')).toBe('403');
    expect(await blockedBy(isBlocked)).toEqual(BLOCKED);
    await withdraw();
    await run('sh', ['-c', fetchList]);
    squid.child.kill('SIGHUP');
    await eventually(() => blockedBy(isBlocked)).toEqual(BLOCKED.slice(1));
  },
);
