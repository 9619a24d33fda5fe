import { type Splice, topOf } from './splices.js';

const SERIAL: RegExp = /^(.*? SOA \S+ \S+ )(\d+)/s;
const SERIALS: number = 2 ** 32;

/** Finds the SOA serial in a zone file. The result has the serial's position, and the serial itself as `text`. */
export async function serialIn(path: string): Promise<Splice | undefined> {
  const [, before, text] = SERIAL.exec(await topOf(path)) ?? [];
  return before && text ? { start: before.length, end: before.length + text.length, text } : undefined;
}

/**
 * Returns `offered` if a resolver would take it as later than `last` (RFC 1982), and otherwise the serial after `last`.
 */
export function risingSerial(offered: number, last: number | undefined): number {
  if (last === undefined) return offered;
  const ahead = (offered - last + SERIALS) % SERIALS;
  return ahead > 0 && ahead < SERIALS / 2 ? offered : (last + 1) % SERIALS;
}
