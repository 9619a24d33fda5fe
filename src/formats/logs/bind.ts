import { dnsName, type LogFormat } from './events.js';
import { prefixClock } from './log-time.js';

const CLIENT =
  /^([^"]{0,300}?)\bclient (?:@0x[0-9a-f]+ )?([\da-f.:]+)#\d+(?:\/key \S+)? \(([^)\s]+)\): (?:view \S+: )?/;
const REWRITE = /^rpz \S+ (?:NXDOMAIN|NODATA|DROP|Local-Data|CNAME) rewrite ([^\s/]+)\S* via /;
const EXCHANGE = /^(query|answer|response): (\S+) IN (\S+) (?:(?:.* -> )?(NOERROR|NXDOMAIN)\b)?/;
const HOUSEKEEPING = /^[^"]{0,300}?(?:\bnamed\[\d+\]: |\b(?:zone \S+\/IN|transfer of '\S+'|rpz: \S+:))/;

export const bind: LogFormat = {
  name: 'BIND',

  text(sink, site) {
    const timeOf = prefixClock(site.clock);
    let logsReplies = false;
    return (line) => {
      const [start, prefix = '', client, asked = ''] = CLIENT.exec(line) ?? [];
      if (!start) return HOUSEKEEPING.test(line);
      const message = line.slice(start.length);
      const time = timeOf(prefix);

      const [, rewritten] = REWRITE.exec(message) ?? [];
      if (rewritten) sink.lookup({ outcome: 'blocked', name: dnsName(asked), aliases: [dnsName(rewritten)], time });
      const [, step, name = '', kind, code] = EXCHANGE.exec(message) ?? [];
      const found = code === 'NOERROR' && (kind === 'A' || kind === 'AAAA');
      logsReplies ||= code !== undefined;
      const outcome = step && !logsReplies ? 'asked' : code === 'NXDOMAIN' ? 'missing' : found ? 'resolved' : undefined;
      if (outcome) sink.lookup({ outcome, name: dnsName(name), client, time });
      return true;
    };
  },
};
