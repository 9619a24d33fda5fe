import { fieldTime, prefixClock } from '../../core/dates.js';
import { textOf } from '../documents/json/values.js';
import { clientOf } from './client.js';
import { dnsName, type LogFormat } from './events.js';
import { Exchanges } from './exchanges.js';

const NAME = 'CoreDNS';
/** The log plugin's common and combined formats. Old versions have a time before the id. */
const EXCHANGE =
  /^([^"]{0,300}?)(?<!\S)([\d.]+|\[\S+\]):\d+ - (?:\[[^\]]*\] )?\d+ "(\w+) \w+ (\S+) (?:udp|tcp) [^"]*" (\S+) /;
const HOUSEKEEPING = /^[^"]{0,300}?\[(?:INFO|WARNING|ERROR)\] plugin\//;

/** CoreDNS logs neither the addresses in an answer nor whether a name was blocked. */
export const coreDns: LogFormat = {
  name: NAME,

  text(sink, site) {
    const timeOf = prefixClock(site.clock);
    const exchanges = new Exchanges(sink);
    return (line) => {
      const [, prefix = '', client, kind, name, code] = EXCHANGE.exec(line) ?? [];
      if (!name) return HOUSEKEEPING.test(line);
      exchanges.see({ name: dnsName(name), client: clientOf(client), time: timeOf(prefix), kind, code });
      return true;
    };
  },
};

export const coreDnsJson: LogFormat = {
  name: NAME,

  json(sink, site) {
    const exchanges = new Exchanges(sink);
    return (record) => {
      if (typeof record.plugin !== 'string' || !('level' in record)) return false;
      if (record.plugin !== 'log' || typeof record.qname !== 'string') return true;
      exchanges.see({
        name: dnsName(record.qname),
        client: clientOf(textOf(record.client_ip)),
        time: fieldTime(record.time, site.clock),
        kind: textOf(record.qtype),
        code: textOf(record.rcode),
      });
      return true;
    };
  },
};
