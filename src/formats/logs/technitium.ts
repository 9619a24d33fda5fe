import { isIP } from 'node:net';
import { fieldTime, prefixClock } from '../../core/dates.js';
import { isObject, objectsIn, textOf } from '../documents/json/values.js';
import { clientOf } from './client.js';
import { dnsName, type LogFormat } from './events.js';
import { emitReply } from './reply.js';

const NAME = 'Technitium';
const STAMP = /^[^"]{0,200}?\[(\d{4}-\d\d-\d\d [\d:.]{8,12} (?:UTC|Local))\] /;
const EXCHANGE =
  /^\[(\S+)\] (?:\[\w+\] )?QNAME: ([^;\s]+); QTYPE: (\w+); QCLASS: \w+(?:; RCODE: (\w+); ANSWER: \[([^\]]*))?/;

/** Reads Technitium's built-in log, in which a block looks the same as a real NXDOMAIN. */
export const technitium: LogFormat = {
  name: NAME,

  text(sink, site) {
    const timeOf = prefixClock(site.clock);
    return (line) => {
      const [start, stamp = ''] = STAMP.exec(line) ?? [];
      if (!start) return false;
      const [, client, name, kind, code, answer = ''] = EXCHANGE.exec(line.slice(start.length)) ?? [];
      if (!name) return true;
      const query = { name: dnsName(name), client: clientOf(client), time: timeOf(stamp) };
      sink.query(query);
      // The log omits record types. Only in answers to A and AAAA queries can the type be told from the data.
      const data = kind === 'A' || kind === 'AAAA' ? answer.split(', ') : [];
      emitReply(sink, query, {
        isMissing: answer === '' && isMissing(code),
        aliases: data.filter((item) => !isIP(item) && /^[\w-]+\.[\w.-]+$/.test(item)).map(dnsName),
        addresses: data.filter((item) => isIP(item)),
      });
      return true;
    };
  },
};

/** What the Log Exporter app writes. */
export const technitiumJson: LogFormat = {
  name: NAME,

  json: (sink, site) => (record) => {
    if (!('clientIp' in record && 'responseType' in record)) return false;
    const name = dnsName(isObject(record.question) ? textOf(record.question.questionName) : '');
    if (!name) return true;
    const query = { name, client: clientOf(textOf(record.clientIp)), time: fieldTime(record.timestamp, site.clock) };
    sink.query(query);
    const data = (...kinds: unknown[]): string[] =>
      objectsIn(record.answers).flatMap((answer) =>
        kinds.includes(answer.recordType) ? textOf(answer.recordData) : [],
      );
    emitReply(sink, query, {
      isBlocked: /Blocked|Dropped/.test(textOf(record.responseType)),
      isMissing: isMissing(textOf(record.responseCode)),
      aliases: data('CNAME').map(dnsName),
      addresses: data('A', 'AAAA'),
    });
    return true;
  },
};

/** Old versions of Technitium write NameError for NXDOMAIN. */
function isMissing(code: string | undefined): boolean {
  return code === 'NxDomain' || code === 'NameError';
}
