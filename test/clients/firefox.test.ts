import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'vitest';
import { programPath } from '../../harness/programs.js';
import { lacksNamespaces, lacksProgram } from '../support/needs.js';
import { tempDir } from '../support/temp.js';
import { eventually } from '../support/world.js';
import { BLOCKED, OPEN, siteFor } from './links.js';

const PREFERENCES = {
  'network.proxy.type': 1,
  'network.proxy.http': '127.0.0.1',
  'network.proxy.http_port': 3128,
  // The proxy speaks no TLS.
  'network.stricttransportsecurity.preloadlist': false,
  'dom.security.https_first': false,
  'fission.autostart': false,
  // The test loads its links in frames, and Firefox usually checks only the page around them.
  'browser.safebrowsing.only_top_level': false,
  // Each start then fetches the list, which otherwise waits for half an hour.
  'browser.safebrowsing.provider.reefbell.nextupdatetime': '1',
};

test.skipIf(lacksProgram('firefox-esr') || lacksNamespaces())(
  'Firefox blocks the listed links alone, and follows a removal',
  async () => {
    const { steps, start, withdraw } = await siteFor('Firefox');
    const dir = tempDir();
    const own = Object.entries(PREFERENCES).map((pair) => `user_pref(${JSON.stringify(pair).slice(1, -1)});`);
    writeFileSync(join(dir, 'user.js'), [steps[0], ...own].join('\n'));
    const proxy = start(process.execPath, ['test/clients/frames-proxy.js', JSON.stringify([...BLOCKED, ...OPEN])]);
    await eventually(() => proxy.stdout).toContain('null');

    async function expectBlocked(links) {
      const flags = ['--headless', '--no-remote', '--profile', dir, 'http://start.test/'];
      // Its helper processes end with it, since they share a process namespace.
      const firefox = start(
        'unshare',
        ['--pid', '--mount-proc', '--kill-child', programPath('firefox-esr'), ...flags],
        { env: { HOME: dir } },
      );
      await eventually(() => JSON.parse(proxy.stdout.trim().split('\n').at(-1))).toEqual(links);
      firefox.child.kill('SIGKILL');
      await firefox.exit;
    }
    await expectBlocked(BLOCKED);
    await withdraw();
    await expectBlocked(BLOCKED.slice(1));
  },
);
