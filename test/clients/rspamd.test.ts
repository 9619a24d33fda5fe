import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { programPath } from '../../harness/programs.js';
import { lacksNamespaces, lacksProgram } from '../support/needs.js';
import { tempDir } from '../support/temp.js';
import { eventually } from '../support/world.js';
import { BLOCKED, blockedBy, siteFor } from './links.js';

test.skipIf(lacksProgram('rspamd') || lacksNamespaces())(
  'rspamd marks mail with a listed link alone, and follows a removal',
  async () => {
    const { steps, start, run, withdraw } = await siteFor('rspamd');
    const dir = tempDir();
    const settings = `lua = "$RULESDIR/rspamd.lua";
    modules { path = "$PLUGINSDIR/multimap.lua"; }
    options { map_watch_interval = 1s; filters = ""; disable_hyperscan = true; dns { nameserver = ["127.0.0.1"]; } }
    logging { type = "console"; level = "error"; }
    actions { reject = 15; }
    worker "normal" { bind_socket = "127.0.0.1:11333"; count = 1; }
    multimap { ${steps[0]} }`;
    writeFileSync(join(dir, 'rspamd.conf'), settings);
    const folders = ['DBDIR', 'RUNDIR', 'LOGDIR'].map((name) => `--var=${name}=${dir}`);
    // Its workers end with it, since they share a process namespace.
    start('unshare', [
      '--pid',
      '--kill-child',
      programPath('rspamd'),
      '-f',
      '--insecure',
      '-c',
      join(dir, 'rspamd.conf'),
      ...folders,
    ]);
    async function isMarked(link) {
      const mail = `From: a@example.org\nSubject: Look\nContent-Type: text/html\n\n<a href="${link}">Open</a>\n`;
      return (await run('curl', ['-s', '--data-binary', '@-', '127.0.0.1:11333/checkv2'], mail)).includes(
        'REEFBELL_URL',
      );
    }

    await eventually(() => isMarked(BLOCKED[0])).toBe(true);
    expect(await blockedBy(isMarked)).toEqual(BLOCKED);
    await withdraw();
    await eventually(() => isMarked(BLOCKED[0])).toBe(false);
    expect(await blockedBy(isMarked)).toEqual(BLOCKED.slice(1));
  },
);
