import type { ChildProcess } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { freePort } from '../../harness/ports.js';
import { program } from '../../harness/programs.js';
import { asker } from '../../harness/resolvers.js';
import { has, newDirectory, start, until } from '../harness.js';

export interface Forwarder {
  port: number;
  child: ChildProcess;
}

async function started(port: number, name: string, args: string[]): Promise<Forwarder> {
  const child = start(program(name), args, 'ignore');
  child.stdout?.resume();
  await until(async () => (await asker(port)('up.test')) === '192.0.2.1', 100);
  return { port, child };
}

function written(name: string, text: string): string {
  const path = join(newDirectory(), name);
  writeFileSync(path, text);
  return path;
}

/** Answers every name under .test and .example by itself, with a time to live that outlasts a run. */
export async function upstream(): Promise<Forwarder> {
  const port = await freePort();
  const own = ['--address=/test/example/192.0.2.1', '--local-ttl=3600'];
  return started(port, 'dnsmasq', [...dnsmasqAlone(port), ...own]);
}

function dnsmasqAlone(port: number): string[] {
  const alone = '--no-daemon --conf-file=/dev/null --no-resolv --no-hosts --bind-interfaces --listen-address=127.0.0.1';
  return [...alone.split(' '), `--port=${port}`];
}

/** Each forwards to `to`, caches, and has one thread unless it can't be told. CoreDNS has no list. */
export function peerForwarders(to: number, blocked: readonly string[]): Record<string, () => Promise<Forwarder>> {
  const peers: Record<string, () => Promise<Forwarder>> = {};
  if (has('unbound', 'apt-get install unbound')) {
    peers.Unbound = async () => {
      const port = await freePort();
      const settings = `server:\n interface: 127.0.0.1@${port}\n username: ""\n chroot: ""\n pidfile: ""\n use-syslog: no
        do-not-query-localhost: no\n module-config: "iterator"\n local-zone: "test." nodefault\n so-rcvbuf: 2m
        msg-cache-size: 32m\n rrset-cache-size: 64m\n`;
      const zones = blocked.map((name) => ` local-zone: "${name}" always_nxdomain\n`).join('');
      const forward = `forward-zone:\n name: "."\n forward-addr: 127.0.0.1@${to}\n`;
      return started(port, 'unbound', ['-d', '-c', written('unbound.conf', settings + zones + forward)]);
    };
  }
  peers.dnsmasq = async () => {
    const port = await freePort();
    const list = written('servers', blocked.map((name) => `address=/${name}/\n`).join(''));
    const own = [`--server=127.0.0.1#${to}`, '--cache-size=10000', '--dns-forward-max=1000', `--conf-file=${list}`];
    return started(port, 'dnsmasq', [...dnsmasqAlone(port), ...own]);
  };
  if (has('coredns', 'micromamba install -c conda-forge coredns, and put it on the path')) {
    peers.CoreDNS = async () => {
      const port = await freePort();
      const settings = `.:${port} {\n bind 127.0.0.1\n cache 3600 {\n success 100000\n }\n forward . 127.0.0.1:${to}\n}\n`;
      return started(port, 'coredns', ['-quiet', '-conf', written('Corefile', settings)]);
    };
  }
  return peers;
}
