import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { programPath } from '../../harness/programs.js';
import { pasted } from '../../harness/resolvers.js';
import { setUpFor } from '../../src/contract/set-up.js';
import { launch } from '../support/command.js';
import { lacksProgram } from '../support/needs.js';
import { eventually } from '../support/world.js';

export const lacksResolvers = () =>
  ['named', 'unbound', 'pdns_recursor', 'rec_control', 'pdns_recursor5', 'kresd', 'dnsmasq', 'dig'].some(lacksProgram);

/** The page's reload commands would reach this machine's own resolver, so these stand in. */
const RELOADS = {
  'PowerDNS Recursor 5': ({ dir }, shown) =>
    shown.replace('rec_control', `${programPath('rec_control5')} --config-dir=${dir}`),
  'PowerDNS Recursor 4': ({ dir }, shown) =>
    shown.replace('rec_control', `${programPath('rec_control')} --config-dir=${dir}`),
  BIND: ({ running }) => `kill -HUP ${running.child.pid}`,
  dnsmasq: ({ running }) => `kill -HUP ${running.child.pid}`,
};

/** Starts a resolver with the lines of a profile's page. A file that `sync` keeps is moved to the resolver's folder. */
export async function follow(resolver, profile, url) {
  const lines = pasted(setUpFor(resolver.name, profile, url).steps);
  if (!lines['a shell']) return resolver.start(lines);
  const [, path] = /--output (\S+)/.exec(lines['a shell']);
  const output = join(resolver.dir, basename(path));
  for (const place of Object.keys(lines)) lines[place] = lines[place].replaceAll(path, output);
  const sync = (reloadFor, flags) => {
    const line = lines['a shell'].replace(/'(.*)'/, (_, shown) => `'${reloadFor(shown)}'`);
    return launch('sh', ['-c', `exec node ${line.replace('reefbell', 'bin/reefbell.js')} ${flags}`]);
  };
  const first = sync(() => 'true', '--once');
  await first.exit;
  await eventually(() => existsSync(output) || first.stderr).toBe(true);
  await resolver.start(lines);
  sync((shown) => RELOADS[resolver.name](resolver, shown), '');
}
