import type { Query, Sink } from './events.js';

/** What a log says of the reply to a query. */
export interface Reply {
  isBlocked?: boolean;
  /** The reply's code was NXDOMAIN. */
  isMissing?: boolean;
  aliases?: readonly string[];
  addresses?: readonly string[];
}

/** Passes a reply to the sink as a lookup, if the name was blocked, resolved or missing. */
export function emitReply(
  sink: Sink,
  query: Query,
  { isBlocked, isMissing, aliases = [], addresses = [] }: Reply,
): void {
  if (isBlocked || (addresses.length > 0 && addresses.every(isNowhere)))
    sink.lookup({ outcome: 'blocked', ...query, aliases });
  else if (addresses.length > 0) sink.lookup({ outcome: 'resolved', ...query, aliases, addresses });
  // NXDOMAIN after a CNAME means that the target doesn't exist, not the name that was asked for.
  else if (isMissing && aliases.length === 0) sink.lookup({ outcome: 'missing', ...query });
}

/** Whether this is the null address, which a blocking resolver gives as its answer. */
function isNowhere(address: string): boolean {
  return address === '0.0.0.0' || address === '::';
}
