// Programs that others wrote in Python: taxii2-client, PyMISP and the medallion server.
import { type ChildProcess, execFile, spawn, spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { batchesOf } from '../src/core/collections.js';
import { STIX_TYPE, TAXII_TYPE } from '../src/core/sharing.js';
import { freePort } from './ports.js';

const PYTHON: string = process.env.REEFBELL_PYTHON ?? 'python3';
const COLLECTION = '00000000-0000-4000-8000-000000000001';
const PASSWORD = 'secret';

export const PYTHON_REMEDY = 'pip install taxii2-client pymisp medallion, and name that Python in REEFBELL_PYTHON';

export function hasPythonPeers(): boolean {
  return spawnSync(PYTHON, ['-c', 'import taxii2client, pymisp, medallion']).status === 0;
}

/** Runs one of the scripts in `python/`, and gives the JSON that it prints. */
export async function python<Result>(script: string, ...args: string[]): Promise<Result> {
  const path = join(import.meta.dirname, 'python', script);
  return JSON.parse((await promisify(execFile)(PYTHON, [path, ...args], { maxBuffer: 2 ** 28 })).stdout);
}

export interface Medallion {
  child: ChildProcess;
  discovery: string;
  /** With its login. */
  collection: string;
  password: string;
  add(objects: readonly object[]): Promise<void>;
}

/** An empty collection in memory, on loopback. */
export async function startMedallion(directory: string, pageSize: number): Promise<Medallion> {
  const port = await freePort();
  const origin = `http://127.0.0.1:${port}`;
  const [filename, config] = [join(directory, 'data.json'), join(directory, 'config.json')];
  const collection = { id: COLLECTION, title: 'All', can_read: true, can_write: true, media_types: [STIX_TYPE] };
  const data = {
    '/discovery': { title: 'medallion', default: `${origin}/root/`, api_roots: [`${origin}/root/`] },
    root: {
      information: { title: 'Root', versions: [TAXII_TYPE], max_content_length: 2 ** 30 },
      status: [],
      collections: [{ ...collection, objects: [], manifest: [] }],
    },
  };
  // Its sessions of paging last 30 seconds by default, which is less than it takes to give many pages.
  const backend = { module_class: 'MemoryBackend', filename, session_timeout: 3600 };
  writeFileSync(filename, JSON.stringify(data));
  writeFileSync(config, JSON.stringify({ backend, users: { reader: PASSWORD }, taxii: { max_page_size: pageSize } }));
  const args = ['-m', 'medallion.scripts.run', '--host', '127.0.0.1', '--port', `${port}`, '--no-conf-dir', config];
  const child = spawn(PYTHON, args, { stdio: 'ignore' });
  while (!(await fetch(origin).catch(() => undefined))) {
    if (child.exitCode !== null) throw new Error('medallion did not start');
    await sleep(100);
  }

  const path = `/root/collections/${COLLECTION}/`;
  const headers = {
    authorization: `Basic ${btoa(`reader:${PASSWORD}`)}`,
    accept: TAXII_TYPE,
    'content-type': TAXII_TYPE,
  };
  return {
    child,
    discovery: `${origin}/taxii2/`,
    collection: `http://reader:${PASSWORD}@127.0.0.1:${port}${path}`,
    password: PASSWORD,
    async add(all: readonly object[]): Promise<void> {
      for (const objects of batchesOf(all, 1000)) {
        const response = await fetch(`${origin}${path}objects/`, {
          method: 'POST',
          headers,
          body: JSON.stringify({ objects }),
        });
        if (!response.ok) throw new Error(`medallion refused the objects: ${await response.text()}`);
      }
    },
  };
}
