import { fieldTime, prefixClock } from '../../core/dates.js';
import { clientOf } from './client.js';
import { dnsName, type LogFormat } from './events.js';
import { Exchanges } from './exchanges.js';
import { ForwardedClients } from './forwarded.js';

const STRUCTURED = /^[^"]{0,300}?\bmsg="([^"]*)"(?: error="[^"]*")? subsystem="/;
const FIELD = / (\w+)="((?:[^"\\]|\\.)*)"/g;
/** Matches a line written with structured logging off. In that format, an answer's line doesn't name the client. */
const PLAIN = /^([^"]{0,300}?)\[\d+\/\d+\] (?:(?:TCP )?question for '(\S+)\|(\w+)' from (\S+)|answer to )/;
const CODES: Readonly<Record<string, string>> = { 0: 'NOERROR', 3: 'NXDOMAIN' };

/** Reads the log that `quiet=no` turns on, which shows neither the addresses in an answer nor blocks. */
export const powerDns: LogFormat = {
  name: 'PowerDNS Recursor',

  text(sink, site) {
    const timeOf = prefixClock(site.clock);
    const exchanges = new Exchanges(sink);
    const forwarded = new ForwardedClients(site);
    return (line) => {
      const [start, message = ''] = STRUCTURED.exec(line) ?? [];
      if (!start) {
        const [plain, prefix = '', name, kind, client] = PLAIN.exec(line) ?? [];
        if (name)
          exchanges.see({ name: dnsName(name), client: clientOf(client), time: timeOf(prefix), kind, code: undefined });
        return plain !== undefined;
      }
      const fields = Object.fromEntries([...line.matchAll(FIELD)].map(([, key, value]) => [key, value]));
      if (!fields.qname) return true;
      const sender = fields.source ?? fields.remote;
      const client = forwarded[message === 'Answer' ? 'ofReply' : 'ofQuery'](
        `${sender} ${fields.qname}`,
        clientOf(sender),
        fields.ecs,
      );
      const query = { name: dnsName(fields.qname), client, time: fieldTime(fields.ts, site.clock) };
      if (/answered from packet cache$/.test(message)) sink.query(query);
      else if (message === 'Question' || message === 'Answer') {
        const code = message === 'Answer' ? (CODES[fields.rcode] ?? 'other') : undefined;
        exchanges.see({ ...query, kind: fields.qtype, code, isEmpty: fields.answers === '0' });
      }
      return true;
    };
  },
};
