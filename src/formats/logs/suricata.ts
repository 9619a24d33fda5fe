import { fieldTime } from '../../core/dates.js';
import { isObject, objectsIn, textOf } from '../documents/json/values.js';
import { clientOf } from './client.js';
import { dnsName, type JsonLine, type LogFormat, type Query, type Sink } from './events.js';
import { Queries } from './queries.js';
import { findingIn } from './suricata-alert.js';

/** Returns the queried name from a DNS event or an alert, in version 2 or 3 of Suricata's DNS log format. */
function askedIn(dns: JsonLine): string {
  const [query] = objectsIn(dns.queries ?? dns.query);
  return dnsName(textOf(dns.rrname ?? query?.rrname ?? (isObject(dns.answer) ? dns.answer.rrname : '')));
}

/** Suricata's versions log an answer in either its packet's direction or its flow's, so the ports are checked first. */
function isFromResolver(event: JsonLine, dns: JsonLine): boolean {
  const [from, to] = [event.src_port, event.dest_port].map((port) => Number(port) === 53);
  return from === to ? dns.type === 'response' : Boolean(from);
}

function dnsReader(sink: Sink): (event: JsonLine, dns: JsonLine, time: number) => void {
  const queries = new Queries(sink);
  let lastReply: string | undefined;
  return (event, dns, time) => {
    const name = askedIn(dns);
    if (!name) return;
    const client = clientOf(textOf(isFromResolver(event, dns) ? event.dest_ip : event.src_ip));
    const isReply = dns.type === 'answer' || dns.type === 'response';
    // Version 1 has an event for each record of a reply, under the record's name.
    const isRecord = isReply && !('version' in dns) && ('rdata' in dns || 'ttl' in dns);
    const key = `${client} ${textOf(event.flow_id)} ${textOf(dns.id) || name}`;
    if (!isRecord || key !== lastReply) queries.see(key, isReply, { name, client, time });
    lastReply = isReply ? key : undefined;
    if (isReply) emitLookup(dns, { name, client, time }, sink);
  };
}

function emitLookup(dns: JsonLine, { name, client, time }: Query, sink: Sink): void {
  const data = (kind: string): string[] => {
    // Version 1 has an event for each record.
    const detailed = objectsIn(dns.answers ?? ('rdata' in dns && [dns])).filter((answer) => answer.rrtype === kind);
    const grouped = isObject(dns.grouped) ? dns.grouped[kind] : undefined;
    return (detailed.length === 0 && Array.isArray(grouped) ? grouped : detailed.map((answer) => answer.rdata)).map(
      textOf,
    );
  };
  const addresses = [...data('A'), ...data('AAAA')];
  const aliases = data('CNAME').map(dnsName);
  if (addresses.length > 0) sink.lookup({ outcome: 'resolved', name, aliases, addresses, client, time });
  else if (dns.rcode === 'NXDOMAIN' && aliases.length === 0) sink.lookup({ outcome: 'missing', name, client, time });
}

export const suricata: LogFormat = {
  name: 'Suricata',

  json: (sink, site) => {
    const readDns = dnsReader(sink);
    return (event) => {
      if (typeof event.event_type !== 'string') return false;
      const time = fieldTime(event.timestamp, site.clock);
      const dns = isObject(event.dns) ? event.dns : undefined;
      if (event.event_type === 'dns' && dns) readDns(event, dns, time);
      const finding = event.event_type === 'alert' ? findingIn(event, dns && askedIn(dns), site) : undefined;
      if (finding) sink.finding({ ...finding, time });
      return true;
    };
  },
};
