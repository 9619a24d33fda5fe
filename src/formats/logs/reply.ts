import type { Query, Sink } from './events.js';

/** What a log says of the reply to a query. */
export interface Reply {
  isBlocked?: boolean;
  /** The reply's code was NXDOMAIN. */
  isMissing?: boolean;
  aliases?: readonly string[];
  addresses?: readonly string[];
}

/** Makes a lookup of a reply, unless it came to nothing. */
export function emitReply(
  sink: Sink,
  query: Query,
  { isBlocked, isMissing, aliases = [], addresses = [] }: Reply,
): void {
  if (isBlocked || (addresses.length > 0 && addresses.every(isNowhere)))
    sink.lookup({ outcome: 'blocked', ...query, aliases });
  else if (addresses.length > 0) sink.lookup({ outcome: 'resolved', ...query, aliases, addresses });
  // After a CNAME, it is the target that doesn't exist.
  else if (isMissing && aliases.length === 0) sink.lookup({ outcome: 'missing', ...query });
}

/** What sinkholes answer with. */
function isNowhere(address: string): boolean {
  return address === '0.0.0.0' || address === '::';
}
