import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { saveAccount } from '../src/access/accounts.js';
import { issueKey } from '../src/access/keys.js';
import { openStore } from '../src/store/open.js';
import { compare, each } from './compare.js';
import { newDirectory, stop } from './harness.js';
import { hasWrk, requestRate } from './load.js';
import { fileOf, MILLION } from './names.js';
import { staticNginx } from './peers/nginx.js';
import { perDatabase, type Reefbell, withThreats } from './reefbell.js';

/** Each has its own quota of 120 a minute. */
const TOKENS = 400;

async function listTokens({ location }: Reefbell): Promise<string[]> {
  const store = await openStore(location);
  const issuing = store.write(async (session) => {
    const { id: accountId } = await saveAccount(session, 'sinkholes@example.org', {}, Date.now());
    const tokens: string[] = [];
    while (tokens.length < TOKENS)
      tokens.push((await issueKey(session, { accountId, kind: 'list', name: '' }, Date.now())).secret);
    return tokens;
  });
  return issuing.finally(() => store.close());
}

/** nginx sends the same list from a file, and its gzipped copy from another. */
export async function downloads(): Promise<void> {
  if (!hasWrk()) return;
  const root = newDirectory();
  const servers = await perDatabase(async (database) => {
    const store = await withThreats(database, MILLION);
    const tokens = await listTokens(store);
    const server = await store.serve();
    const { text } = await server.client.list('domains');
    writeFileSync(join(root, 'blocklist.txt'), text);
    writeFileSync(join(root, 'blocklist.txt.gz'), gzipSync(text));
    return {
      ...server,
      paths: fileOf(`${database}.tokens`, TOKENS, (index) => `/blocklist.txt?token=${tokens[index]}`),
    };
  });
  const peer = await staticNginx(root);
  for (const encoding of ['identity', 'gzip']) {
    const load = { connections: 4, headers: { 'accept-encoding': encoding } };
    await compare({
      title: `Download a million names, ${encoding === 'gzip' ? 'gzipped' : 'plain'}`,
      unit: 'a second',
      rounds: 7,
      ours: each(servers, ({ url, paths }) => requestRate(url, { ...load, paths })),
      peer: peer && { name: 'nginx', measure: () => requestRate(`${peer.url}/blocklist.txt`, load) },
      target: ['at least', 1],
    });
  }
  for (const { child } of [...Object.values(servers), ...(peer ? [peer] : [])]) await stop(child);
}
