import { textOf } from '../documents/json/values.js';
import type { JsonLine } from './events.js';

/** A log line without the wrapping that syslog, Docker or another transport added. */
export interface Unwrapped {
  message: string;
  /** The transport's timestamp, as the transport wrote it. */
  stamp?: string;
}

const STRUCTURED_DATA = String.raw`-|(?:\[(?:[^\]"]|"(?:[^"\\]|\\.)*")*\])+`;
const RFC_5424 = new RegExp(String.raw`^(?:<\d+>)?1 (\S+) \S+ (\S+) (\S+) \S+ (?:${STRUCTURED_DATA}) \ufeff?`);
/** Matches the container's name, which `docker compose logs` puts before each line. */
const COMPOSE = /^[\w.-]{1,100} +\| +/;
/**
 * Matches the time that `docker logs -t` puts before each line, or the time and stream name in Kubernetes' log files.
 * Docker's time is always UTC, to the nanosecond.
 */
const CONTAINER = /^\d{4}-\d\d-\d\dT[\d:]{8}(?:\S{1,16} std(?:out|err) F|\.\d{9}Z) /;

/** Removes one transport's prefix from a line. A classic syslog prefix is left, because every reader allows for it. */
export function unwrapText(line: string): Unwrapped | undefined {
  const syslog = RFC_5424.exec(line);
  if (syslog) return { message: `${syslog[2]}: ${line.slice(syslog[0].length)}`, stamp: syslog[1] };
  const [stamp] = CONTAINER.exec(line) ?? [];
  const prefix = stamp ?? COMPOSE.exec(line)?.[0];
  return prefix ? { message: line.slice(prefix.length), stamp } : undefined;
}

/** The line inside Docker's, CloudWatch's or journalctl's JSON. */
export function unwrapJson(record: JsonLine): Unwrapped | undefined {
  if ('stream' in record && typeof record.log === 'string') return { message: record.log, stamp: textOf(record.time) };
  if ('ingestionTime' in record && typeof record.message === 'string') return { message: record.message };
  // The journal writes a message with colours or other odd bytes in it as a list of numbers.
  const message = Array.isArray(record.MESSAGE) ? Buffer.from(record.MESSAGE).toString() : record.MESSAGE;
  if (typeof message !== 'string') return undefined;
  const tag = record.SYSLOG_IDENTIFIER === 'dnsmasq' ? 'dnsmasq: ' : '';
  return { message: tag + message, stamp: `[${textOf(record.__REALTIME_TIMESTAMP).slice(0, -6)}]` };
}
