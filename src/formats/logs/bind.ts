import { prefixClock } from '../../core/dates.js';
import { clientOf } from './client.js';
import { dnsName, type LogFormat } from './events.js';
import { Exchanges } from './exchanges.js';
import { ForwardedClients } from './forwarded.js';

const CLIENT =
  /^([^"]{0,300}?)\bclient (?:@0x[0-9a-f]+ )?([\da-f.:]+)(?:%[\w.-]+)?#(\d+)(?:\/key \S+)?(?: \(([^)\s]+)\))?: (?:view [^:]+: )?/;
const REWRITE = /^rpz \S+ (?:NXDOMAIN|NODATA|DROP|Local-Data|CNAME) rewrite ([^\s/]+)\S* via /;
const EXCHANGE =
  /^(?:query|answer|response): (\S+) IN (\S+) (?:(?:.* -> )?(NOERROR|NXDOMAIN|SERVFAIL|REFUSED|FORMERR|NOTIMP|YXDOMAIN|BAD[A-Z]+)\b( 0 )?)?/;
const SUBNET = / \[ECS (\S+)\]$/;
const HOUSEKEEPING = /^[^"]{0,300}?(?:\bnamed\[\d+\]: |\b(?:zone \S+\/IN|transfer of '\S+'|rpz: \S+:))/;

export const bind: LogFormat = {
  name: 'BIND',

  text(sink, site) {
    const timeOf = prefixClock(site.clock);
    const exchanges = new Exchanges(sink);
    const forwarded = new ForwardedClients(site);
    return (line) => {
      const [start, prefix = '', address, port, asked] = CLIENT.exec(line) ?? [];
      if (!start) return HOUSEKEEPING.test(line);
      const message = line.slice(start.length);
      const time = timeOf(prefix);
      const [key, sender] = [`${address} ${port} ${asked}`, clientOf(address)];
      const subnet = message.endsWith(']') ? SUBNET.exec(message)?.[1] : undefined;
      const client = message.startsWith('query: ')
        ? forwarded.ofQuery(key, sender, subnet)
        : forwarded.ofReply(key, sender, subnet);

      const [, rewritten] = REWRITE.exec(message) ?? [];
      if (rewritten) exchanges.block({ name: dnsName(asked ?? rewritten), client, time }, dnsName(rewritten));
      const [, name, kind, code, none] = EXCHANGE.exec(message) ?? [];
      if (name) exchanges.see({ name: dnsName(name), client, time, kind, code, isEmpty: none !== undefined });
      return true;
    };
  },
};
