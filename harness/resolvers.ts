import { Resolver } from 'node:dns/promises';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { dnsmasqArguments } from './configs.js';
import { program } from './programs.js';

/** A resolver listens on `port` of loopback, forwards everything to `upstream` there, and writes only in `dir`. */
export interface Room {
  dir: string;
  port: number;
  upstream: number;
}

/** Lines by the place that a profile's page names for them. */
export type Pasted = Record<string, string | undefined>;
export type Command = [program: string, args: string[]];

export function pasted(steps: readonly { place: string; lines: string }[]): Pasted {
  return Object.fromEntries(steps.map(({ place, lines }) => [place, lines]));
}

/** Asks a resolver on loopback, and gives the address or the error's code. */
export function asker(port: number): (name: string) => Promise<string | undefined> {
  const resolver = new Resolver({ timeout: 2000, tries: 1 });
  resolver.setServers([`127.0.0.1:${port}`]);
  return (name) =>
    resolver.resolve4(name).then(
      ([address]) => address,
      (error) => error.code,
    );
}

function written(dir: string, name: string, text: string): string {
  writeFileSync(join(dir, name), `${text}\n`);
  return join(dir, name);
}

function bind({ dir, port, upstream }: Room, lines: Pasted): Command {
  const config = `options {
    directory "${dir}"; pid-file none; session-keyfile none;
    listen-on port ${port} { 127.0.0.1; }; listen-on-v6 { none; };
    query-source address 127.0.0.1; dnssec-validation no;
    forward only; forwarders { 127.0.0.1 port ${upstream}; };
    ${lines.options ?? ''}
  };
  controls { };
  ${lines['named.conf.local']}`;
  // With -g it ignores a logging statement.
  const foreground = config.includes('logging {') ? '-f' : '-g';
  return [program('named'), [foreground, '-4', '-c', written(dir, 'named.conf', config)]];
}

function unbound({ dir, port, upstream }: Room, lines: Pasted): Command {
  const config = `server:
    interface: 127.0.0.1@${port}
    username: ""
    chroot: ""
    pidfile: ""
    directory: "${dir}"
    use-syslog: no
    do-not-query-localhost: no
    local-zone: "test." nodefault
    forward-zone:
    name: "."
    forward-addr: 127.0.0.1@${upstream}\n${lines['unbound.conf']?.replaceAll('/var/lib/unbound', dir)}`;
  return [program('unbound'), ['-d', '-c', written(dir, 'unbound.conf', config)]];
}

function powerDns({ dir, port, upstream }: Room, lines: Pasted): Command {
  const settings = [
    `local-address=127.0.0.1:${port}`,
    'query-local-address=0.0.0.0',
    `forward-zones-recurse=.=127.0.0.1:${upstream}`,
    'hint-file=no',
    'dnssec=off',
    'security-poll-suffix=',
    'disable-syslog=yes',
    'threads=1',
    `socket-dir=${dir}`,
    `lua-config-file=${written(dir, 'recursor.lua', lines['recursor.lua'] ?? '')}`,
    lines['recursor.conf'],
  ];
  written(dir, 'recursor.conf', settings.join('\n'));
  return [program('pdns_recursor'), [`--config-dir=${dir}`]];
}

/** As in Debian's package, the main file includes a folder of other settings. */
function powerDnsYaml({ dir, port, upstream }: Room, lines: Pasted): Command {
  const included = join(dir, 'recursor.d');
  mkdirSync(included, { recursive: true });
  written(included, 'reefbell.yml', lines['reefbell.yml'] ?? '');
  const settings = `incoming: { listen: ['127.0.0.1:${port}'] }
outgoing: { source_address: ['0.0.0.0'] }
dnssec: { validation: process-no-validate }
logging: { disable_syslog: true }
recursor:
  include_dir: ${included}
  socket_dir: ${dir}
  hint_file: 'no'
  security_poll_suffix: ''
  threads: 1
  forward_zones_recurse: [{ zone: ., forwarders: ['127.0.0.1:${upstream}'] }]`;
  written(dir, 'recursor.conf', settings);
  return [program('pdns_recursor5'), [`--config-dir=${dir}`]];
}

function knot({ dir, port, upstream }: Room, lines: Pasted): Command {
  const config = `log_target('stderr')
  net.listen('127.0.0.1', ${port})
  net.ipv6 = false
  net.outgoing_v4('127.0.0.1')
  cache.open(10 * MB, 'lmdb://${dir}')
  modules.unload('priming')
  modules.unload('detect_time_skew')
  trust_anchors.remove('.')
  ${lines['kresd.conf']}
  policy.add(policy.all(policy.STUB('127.0.0.1@${upstream}')))`;
  return [program('kresd'), ['-n', '-c', written(dir, 'kresd.conf', config), dir]];
}

function dnsmasq({ dir, port, upstream }: Room, lines: Pasted): Command {
  const file = written(dir, 'dnsmasq.conf', lines['dnsmasq.conf'] ?? '');
  return [program('dnsmasq'), [...dnsmasqArguments(port), `--server=127.0.0.1#${upstream}`, `--conf-file=${file}`]];
}

/** Each writes its configuration, and gives the command that runs it. */
export const RESOLVER_COMMANDS = {
  BIND: bind,
  Unbound: unbound,
  'PowerDNS Recursor 5': powerDnsYaml,
  'PowerDNS Recursor 4': powerDns,
  'Knot Resolver': knot,
  dnsmasq,
};
