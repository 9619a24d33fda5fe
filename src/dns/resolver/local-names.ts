import ipaddr from 'ipaddr.js';
import { parentOf, suffixOf } from '../../core/domain.js';
import { words } from '../../core/text.js';
import { TYPE } from '../wire.js';
import type { ClientQuery } from './client-query.js';

/** Suffixes that routers and offices use for their own machines. */
const LOCAL_SUFFIXES =
  'local lan home home.arpa internal intranet localdomain corp private fritz.box localhost invalid';

function numbered(first: number, last: number, suffix: string): string[] {
  return Array.from({ length: last - first + 1 }, (_, at) => `${first + at}.${suffix}`);
}

/** The reverse zones of private, shared, loopback and link-local addresses (RFC 6303 and RFC 7793). */
const PRIVATE_REVERSE_ZONES = [
  ...['0', '10', '127', '254.169', '168.192', ...numbered(16, 31, '172'), ...numbered(64, 127, '100')].map(
    (zone) => `${zone}.in-addr.arpa`,
  ),
  ...['c.f', 'd.f', '8.e.f', '9.e.f', 'a.e.f', 'b.e.f', `1${'.0'.repeat(31)}`].map((zone) => `${zone}.ip6.arpa`),
];

const LOCAL_ZONES = new Set([...words(LOCAL_SUFFIXES), ...PRIVATE_REVERSE_ZONES]);

/** Whether a question is about the network's own machines. Such a question must not go to an outside upstream. */
export function isLocalQuestion({ name, type }: ClientQuery): boolean {
  if (name === '') return false;
  // A validating client must be able to learn from the public DNS that a local zone is unsigned (RFC 8375, section 4).
  if (type === TYPE.ds && LOCAL_ZONES.has(name)) return false;
  // A single-label name is a local machine's name, unless it is a top-level domain.
  if (!name.includes('.') && suffixOf(`x.${name}`) === undefined) return true;
  for (let zone: string | undefined = name; zone; zone = parentOf(zone)) if (LOCAL_ZONES.has(zone)) return true;
  return false;
}

/** The name whose PTR record names the machine at an address. */
export function reverseNameOf(address: string): string {
  const bytes = ipaddr.parse(address).toByteArray();
  if (bytes.length === 4) return `${bytes.reverse().join('.')}.in-addr.arpa`;
  return `${[...Buffer.from(bytes).toString('hex')].reverse().join('.')}.ip6.arpa`;
}
