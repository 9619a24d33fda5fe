import { Resolver } from 'node:dns/promises';
import { dnsmasqArguments } from '../../harness/configs.js';
import { freePort } from '../../harness/ports.js';
import { programPath } from '../../harness/programs.js';
import { launch } from './command.js';
import { tempDir, tempFile } from './temp.js';
import { eventually } from './world.js';

/** Asks a resolver on loopback, and gives the address or the error's code. */
export function asker(port) {
  const resolver = new Resolver({ timeout: 2000, tries: 1 });
  resolver.setServers([`127.0.0.1:${port}`]);
  return (name) =>
    resolver.resolve4(name).then(
      ([address]) => address,
      (error) => error.code,
    );
}

export async function dnsmasq(...options) {
  const port = await freePort();
  const running = launch(programPath('dnsmasq'), [...dnsmasqArguments(port), ...options]);
  const ask = asker(port);
  await eventually(async () => (running.child.exitCode ? running.stderr : ask('up.test'))).toBe('192.0.2.1');
  return { ask, running, port };
}

/** A real Unbound whose only upstream is a dnsmasq of ours. It is ready once it blocks bad.test. */
export async function unbound(config) {
  const [upstream, port] = [await dnsmasq('--address=/invalid/192.0.2.1'), await freePort()];
  const file = tempFile(`server:
    interface: 127.0.0.1@${port}
    username: ""
    chroot: ""
    pidfile: ""
    directory: "${tempDir()}"
    use-syslog: no
    do-not-query-localhost: no
    local-zone: "test." nodefault
    forward-zone:
    name: "."
    forward-addr: 127.0.0.1@${upstream.port}\n${config}`);
  launch(programPath('unbound'), ['-d', '-c', file]);
  const ask = asker(port);
  await eventually(() => ask('bad.test')).toBe('ENOTFOUND');
  return { ask, file };
}
