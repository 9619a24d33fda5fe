import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { causeOf, codeOf, Failure, orElse } from '../../core/failure.js';
import { printable, words } from '../../core/text.js';

/** An address to listen on, and the command-line flag that gave it. */
export interface ListeningPlace {
  host: string;
  port: number;
  flag: string;
}

/** On Linux, names the program that listens on a port, or only its user if the process can't be seen without root. */
function holderOf(port: number): string | undefined {
  const ending = `:${port.toString(16).toUpperCase().padStart(4, '0')}`;
  const sockets = ['tcp', 'tcp6', 'udp', 'udp6']
    .flatMap((table) => orElse(() => readFileSync(`/proc/net/${table}`, 'latin1').split('\n').map(words), []))
    // These two states are TCP's LISTEN and UDP's unconnected.
    .filter(([, local, , state]) => local?.endsWith(ending) && (state === '0A' || state === '07'));
  const links = sockets.map((fields) => `socket:[${fields[9]}]`);
  const holds = (pid: string): boolean =>
    orElse(() => readdirSync(`/proc/${pid}/fd`), []).some((fd) =>
      links.includes(orElse(() => readlinkSync(`/proc/${pid}/fd/${fd}`), '')),
    );
  const pid = orElse(() => readdirSync('/proc'), []).find((name) => /^\d+$/.test(name) && holds(name));
  if (pid) return `${orElse(() => readFileSync(`/proc/${pid}/comm`, 'utf8').trim(), undefined)} (process ${pid})`;
  const users = orElse(() => readFileSync('/etc/passwd', 'utf8').split('\n'), []);
  const user = users.map((line) => line.split(':')).find(([, , uid]) => uid !== undefined && uid === sockets[0]?.[7]);
  return user && `a program of the user ${user[0]}`;
}

function takenPort({ host, port, flag }: ListeningPlace): string {
  const holder = holderOf(port);
  const remedy = holder?.includes('systemd-resolve')
    ? `give ${flag} this machine's own address on the network, or set DNSStubListener=no in /etc/systemd/resolved.conf`
    : `stop that program, or choose another address with ${flag}`;
  const finding = holder?.includes('(process') ? '' : ` "sudo lsof -nP -i :${port}" names the program.`;
  return `Port ${port} on ${host} is already in use${holder ? ` by ${printable(holder)}` : ''}; ${remedy}.${finding}`;
}

/** Says why listening failed, and what to do about it. */
export function explainPortFault(error: unknown, place: ListeningPlace): Failure {
  const { host, port, flag } = place;
  switch (codeOf(error)) {
    case 'EADDRINUSE':
      return new Failure(takenPort(place));
    case 'EACCES':
      return new Failure(
        `This user may not listen on port ${port}. On Linux, allow it with "sudo sysctl net.ipv4.ip_unprivileged_port_start=${port}", or with AmbientCapabilities=CAP_NET_BIND_SERVICE under systemd; or choose a port above 1023 with ${flag}.`,
      );
    case 'EADDRNOTAVAIL':
    case 'EAFNOSUPPORT':
    case 'ENOTFOUND':
      return new Failure(`${host} is not an address of this machine; choose another with ${flag}.`);
    default:
      return new Failure(`Can't listen on port ${port} of ${host}: ${causeOf(error)}. Check ${flag}.`);
  }
}
