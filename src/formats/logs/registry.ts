import { stripVTControlCharacters } from 'node:util';
import { prefixClock } from '../../core/dates.js';
import { adguard } from './adguard.js';
import { bind } from './bind.js';
import { blocky, blockyJson } from './blocky.js';
import { caddy, caddyJson } from './caddy.js';
import { coreDns, coreDnsJson } from './coredns.js';
import { cowrie } from './cowrie.js';
import { dnsmasq } from './dnsmasq.js';
import { dnstap } from './dnstap.js';
import { type Unwrapped, unwrapJson, unwrapText } from './envelope.js';
import type { JsonLine, LogFormat, Sink, Site } from './events.js';
import { powerDns } from './powerdns.js';
import { powerDnsProtobuf } from './powerdns-protobuf.js';
import { route53 } from './route53.js';
import { suricata } from './suricata.js';
import { sysmon, sysmonJson } from './sysmon.js';
import { technitium, technitiumJson } from './technitium.js';
import { traefik } from './traefik.js';
import { unbound } from './unbound.js';
import { web, webJson } from './web.js';
import { windowsDns } from './windows-dns.js';
import { zeekJson, zeekTsv } from './zeek.js';

const FORMATS: readonly LogFormat[] = [
  dnstap,
  powerDnsProtobuf,
  web,
  dnsmasq,
  unbound,
  bind,
  zeekTsv,
  technitium,
  windowsDns,
  blocky,
  coreDns,
  powerDns,
  caddy,
  sysmon,
  suricata,
  adguard,
  cowrie,
  zeekJson,
  webJson,
  caddyJson,
  traefik,
  route53,
  technitiumJson,
  blockyJson,
  coreDnsJson,
  sysmonJson,
];

/**
 * Matches the text before a line's JSON: nothing, a syslog prefix, or the time and stream that CloudWatch puts first.
 */
const JSON_START = /^(?:[^"{]{0,200}: ?|\d{4}-\d\d-\d\dT\S{8,30} (?:[^\s"{]{1,200} )?)?(?=\{\s*")/;
const DEEPEST_WRAPPING = 4;
/** The prefix for a replayed line. No real log line starts with NUL. */
const REPLAY = '\0';

/** Marks a line that an earlier run has read. Readers update their state from such a line, but it yields no events. */
export function replayed(line: string): string {
  return REPLAY + line;
}

/**
 * Makes a reader for one file or stream. The reader returns the name of a line's format, or undefined. The format is
 * detected for each line, since a journal mixes programs, and the last format that matched is tried first.
 */
export function logReader(next: Sink, site: Site): (line: string) => string | undefined {
  const timeOf = prefixClock(site.clock);
  let stamp: string | undefined;
  let isReplay = false;
  const sink: Sink = {
    query: (query) => isReplay || next.query(query),
    hostName: (client, name) => isReplay || next.hostName(client, name),
    lookup: (lookup) => isReplay || next.lookup(lookup),
    finding: (finding) => isReplay || next.finding(finding),
  };
  // A reader's clock shows the transport's timestamp, if any. That supplies the time or year that a line lacks.
  const carried: Site = { ...site, clock: () => (stamp ? timeOf(stamp) : site.clock()) };
  const texts = FORMATS.flatMap((format) =>
    'text' in format ? [{ name: format.name, read: format.text(sink, carried) }] : [],
  );
  const jsons = FORMATS.flatMap((format) =>
    'json' in format ? [{ name: format.name, read: format.json(sink, carried) }] : [],
  );
  let last = texts[0];

  function readInner(inner: Unwrapped, depth: number): string | undefined {
    stamp = inner.stamp ?? stamp;
    return depth < DEEPEST_WRAPPING ? read(plainText(inner.message), depth + 1) : undefined;
  }

  function read(line: string, depth: number): string | undefined {
    const unwrapped = unwrapText(line);
    if (unwrapped) return readInner(unwrapped, depth);
    const record = jsonIn(line);
    if (record) {
      const inner = unwrapJson(record);
      return inner ? readInner(inner, depth) : jsons.find((format) => format.read(record))?.name;
    }
    if (last?.read(line)) return last.name;
    const found = texts.find((format) => format !== last && format.read(line));
    last = found ?? last;
    return found?.name;
  }

  return (line) => {
    stamp = undefined;
    isReplay = line.startsWith(REPLAY);
    try {
      return read(plainText(isReplay ? line.slice(1) : line), 0);
    } catch {
      // Broken JSON or a broken DNS message: the line is counted as not understood.
      return undefined;
    }
  };
}

/** Lines that were copied from a terminal or a web page may have colour codes and non-breaking spaces. */
function plainText(line: string): string {
  return (line.includes('\x1b') ? stripVTControlCharacters(line) : line).replaceAll('\u00a0', ' ').trim();
}

function jsonIn(line: string): JsonLine | undefined {
  const start = line.endsWith('}') ? JSON_START.exec(line)?.[0].length : undefined;
  return start === undefined ? undefined : JSON.parse(line.slice(start));
}
