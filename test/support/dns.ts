import { chmodSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { onTestFailed } from 'vitest';
import { dnsmasqArguments } from '../../harness/configs.js';
import { freePort } from '../../harness/ports.js';
import { programPath } from '../../harness/programs.js';
import { asker, RESOLVER_COMMANDS } from '../../harness/resolvers.js';
import { launch } from './command.js';
import { tempDir } from './temp.js';
import { eventually } from './world.js';

/** What a resolver answers for a name that it blocks, and for one that it doesn't. */
export const [BLOCKED, OPEN] = ['ENOTFOUND', '192.0.2.1'];

export async function dnsmasq(...options) {
  const port = await freePort();
  const running = launch(programPath('dnsmasq'), [...dnsmasqArguments(port), ...options]);
  const ask = asker(port);
  await eventually(async () => (running.child.exitCode ? running.stderr : ask('up.test'))).toBe(OPEN);
  return { ask, running, port };
}

/** A real resolver, not yet started, whose only upstream is a dnsmasq of ours. */
export async function resolver(name, given = undefined) {
  const upstream =
    given ??
    (await dnsmasq(
      '--address=/invalid/192.0.2.1',
      '--host-record=cdn.bad.test,192.0.2.1',
      '--cname=alias.test,cdn.bad.test',
    ));
  const room = { dir: tempDir(), port: await freePort(), upstream: upstream.port };
  const self = {
    ...room,
    name,
    ask: asker(room.port),
    async start(lines) {
      const running = launch(...RESOLVER_COMMANDS[name](room, lines));
      self.running = running;
      onTestFailed(() => console.error(`${name} said:\n${running.stderr.slice(-3000)}`));
      await eventually(async () => (running.child.exitCode ? running.stderr : self.ask('up.test'))).toBe(OPEN);
    },
  };
  return self;
}

/** Waits until each resolver answers so for all these names at once. */
export async function expectAnswers(resolvers, { blocked = [], open = [] }) {
  const wanted = Object.fromEntries([...blocked.map((name) => [name, BLOCKED]), ...open.map((name) => [name, OPEN])]);
  for (const { name, ask } of resolvers) {
    const answers = () => Promise.all(Object.keys(wanted).map(async (domain) => [domain, await ask(domain)]));
    await eventually(async () => [name, Object.fromEntries(await answers())]).toEqual([name, wanted]);
  }
}

/** It is ready once it blocks bad.test. */
export async function unbound(config) {
  const { ask, dir, start } = await resolver('Unbound');
  await start({ 'unbound.conf': config });
  await eventually(() => ask('bad.test')).toBe(BLOCKED);
  return { ask, file: join(dir, 'unbound.conf') };
}

/** `zone` is its ZONE:TYPE:FILE. It looks at the file every second. */
export async function rbldnsd(zone) {
  const [origin, , file] = zone.split(':');
  // Started by root, it reads as another user.
  chmodSync(dirname(file), 0o755);
  const port = await freePort();
  const running = launch(programPath('rbldnsd'), ['-n', '-c', '1', '-b', `127.0.0.1/${port}`, zone]);
  const ask = (name) => asker(port)(`${name}.${origin}`);
  await eventually(async () => (running.child.exitCode ? running.stderr : ask('test'))).toBe('127.0.0.2');
  return { ask, running };
}
