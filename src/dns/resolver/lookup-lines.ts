import type { BlockCause, BlockReason } from '../../core/block-link.js';
import { BLOCK_REASONS } from '../../core/block-link.js';
import { isThreatType } from '../../core/threat.js';
import { RCODE } from '../wire.js';
import type { UpstreamAnswer } from './upstream-answer.js';

// The resolver sends each lookup to the history as one line: the time, the client, the name and the outcome. A line
// that stands for several equal lookups has `*` and their count after the time.

/** In a client's key, this comes between its address and the name that a DoH or DoT device gave itself. */
export const DEVICE_MARK = '|';
/** How many of an answer's targets are recorded. Without a limit, one lookup could take 64 kB of the history. */
const MOST_TARGETS = 20;

export type ResolverEvent = { time: number; count: number; client: string } & (
  | { kind: 'asked' | 'missing'; name: string }
  | { kind: 'resolved'; name: string; addresses: string[]; aliases: string[] }
  | { kind: 'blocked'; name: string; cause: BlockCause }
  | { kind: 'device'; deviceName: string }
  | { kind: 'test'; code: string }
  | { kind: 'check' }
);

/** How a line ends after its name, for the outcomes that have no details. */
export const ENDINGS = {
  asked: ' asked\n',
  missing: ' missing\n',
  device: ' device\n',
  test: ' test\n',
  check: ' check\n',
} as const;

export function endingForAnswer({ rcode, aliases, addresses }: UpstreamAnswer): string {
  if (addresses.length > 0)
    return ['', 'resolved', addresses.slice(0, MOST_TARGETS), `${aliases.slice(0, MOST_TARGETS)}\n`].join(' ');
  // NXDOMAIN after a CNAME means that the target doesn't exist, not the name that was asked for.
  return rcode === RCODE.nxDomain && aliases.length === 0 ? ENDINGS.missing : ENDINGS.asked;
}

export function endingForBlock({ reason, via, type }: BlockCause): string {
  return ['', 'blocked', BLOCK_REASONS.indexOf(reason), via, `${type ?? ''}\n`].join(' ');
}

export function readLookupLine(line: string): ResolverEvent {
  const [when = '', client = '', name = '', kind, first = '', second = '', third = ''] = line.split(' ');
  const star = when.indexOf('*');
  const [time, count] = star < 0 ? [Number(when), 1] : [Number(when.slice(0, star)), Number(when.slice(star + 1))];
  if (kind === 'resolved')
    return { time, count, client, kind, name, addresses: first.split(','), aliases: second ? second.split(',') : [] };
  if (kind === 'blocked') {
    const reason = BLOCK_REASONS[Number(first)] as BlockReason;
    return {
      time,
      count,
      client,
      kind,
      name,
      cause: { reason, via: second, type: isThreatType(third) ? third : undefined },
    };
  }
  if (kind === 'device') return { time, count, client, kind, deviceName: decodeURIComponent(name) };
  if (kind === 'check') return { time, count, client, kind };
  if (kind === 'test') return { time, count, client, kind, code: name };
  return { time, count, client, kind: kind === 'missing' ? kind : 'asked', name };
}

export const LOOKUPS_DROPPED =
  'Lookups come faster than the history can take them, so some are left out of it. Every query is still answered.';
