import { isIP } from 'node:net';
import { fieldTime } from '../../core/dates.js';
import { words } from '../../core/text.js';
import { isObject, textOf } from '../documents/json/values.js';
import { clientOf } from './client.js';
import { dnsName, type JsonLine, type LogFormat, type Sink, type Site } from './events.js';

/** The default columns of dns.log, for a stream whose header was missed. */
const USUAL_FIELDS = words(`ts uid id.orig_h id.orig_p id.resp_h id.resp_p proto trans_id rtt query qclass qclass_name
  qtype qtype_name rcode rcode_name AA TC RD RA Z answers`);

function emit(record: JsonLine, sink: Sink, site: Site): void {
  const name = dnsName(textOf(record.query));
  if (name === '' || name === '-') return;
  const origin = record['id.orig_h'] ?? record.id_orig_h ?? (isObject(record.id) ? record.id.orig_h : '');
  const query = { name, client: clientOf(textOf(origin)), time: fieldTime(record.ts, site.clock) };
  sink.query(query);

  const answers = Array.isArray(record.answers) ? record.answers.map(textOf) : [];
  const addresses = answers.filter((answer) => isIP(answer));
  // NXDOMAIN after a CNAME means that the target doesn't exist, not the name that was asked for.
  const led = answers.some((answer) => answer.includes('.'));
  const missing = !led && (textOf(record.rcode) === '3' || record.rcode_name === 'NXDOMAIN');
  if (addresses.length === 0 && !missing) return;
  sink.lookup({
    outcome: addresses.length > 0 ? 'resolved' : 'missing',
    ...query,
    aliases: addresses.length > 0 ? answers.filter((answer) => !isIP(answer)).map(dnsName) : [],
    addresses,
  });
}

export const zeekJson: LogFormat = {
  name: 'Zeek',
  json: (sink, site) => (record) => {
    if (!('ts' in record && ('trans_id' in record || ('uid' in record && 'query' in record)))) return false;
    emit(record, sink, site);
    return true;
  },
};

export const zeekTsv: LogFormat = {
  name: 'Zeek',

  text(sink, site) {
    let fields = USUAL_FIELDS;
    return (line) => {
      if (line.startsWith('#fields\t')) fields = line.split('\t').slice(1);
      if (line.startsWith('#'))
        return /^#(?:separator |(?:set_separator|\w+_field|path|open|close|fields|types)\t)/.test(line);
      const cells = line.split('\t');
      if (cells.length < fields.length || !fields.includes('query')) return false;
      const cell = (name: string): string => cells[fields.indexOf(name)] ?? '';
      // With no header, a row of conn.log or http.log has enough cells too.
      if (fields === USUAL_FIELDS && !/^(?:udp|tcp) \d+$/.test(`${cell('proto')} ${cell('trans_id')}`)) return false;
      const record = {
        query: cell('query'),
        rcode: cell('rcode'),
        rcode_name: cell('rcode_name'),
        'id.orig_h': cell('id.orig_h'),
      };
      emit({ ...record, ts: cell('ts'), answers: cell('answers').split(',') }, sink, site);
      return true;
    };
  },
};
