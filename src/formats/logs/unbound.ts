import { prefixClock } from '../../core/dates.js';
import { clientOf } from './client.js';
import { dnsName, type LogFormat } from './events.js';
import { Exchanges } from './exchanges.js';

const TAG = /^((?:[^"]|\[meta [^\]]*\]){0,300}?)\[\d+:[0-9a-f]+\] (?:info|query|reply|error|warning|notice|debug): /;
const RPZ = /^(?:rpz: applied|RPZ applied) (?:\[[^\]]*\] )?(?:[a-z]+ )?(\S+) (\S+) (?:(\S+)@\d+ )?(\S+) \S+ IN$/;
const LOCAL_ACTION = /^(\S+) ([a-z_]+) (\S+)@\d+ (\S+) \S+ IN$/;
const EXCHANGE = /^([\da-f.:]+)(?:%\S+)? (\S+) (\S+) IN(?: ([A-Z]+) [\d.]+ [01] \d.*)?$/;
const PASSES = /passthru|disabled|no.override|tcp.only|transparent|^inform$|^nodefault$/;

/**
 * Unbound's reply lines have no addresses, and show a block like a real NXDOMAIN. Blocks are therefore taken from its
 * RPZ and local-action lines.
 */
export const unbound: LogFormat = {
  name: 'Unbound',

  text(sink, site) {
    const timeOf = prefixClock(site.clock);
    const exchanges = new Exchanges(sink);
    return (line) => {
      const [tag, prefix = ''] = TAG.exec(line) ?? [];
      if (!tag) return false;
      const message = line.slice(tag.length);
      const time = timeOf(prefix);

      const [, client, asked, kind, code] = EXCHANGE.exec(message) ?? [];
      if (asked) {
        exchanges.see({ name: dnsName(asked), client: clientOf(client), time, kind, code });
        return true;
      }
      const [, rule = '', action = '', address, name] = RPZ.exec(message) ?? LOCAL_ACTION.exec(message) ?? [];
      if (name && !PASSES.test(action))
        exchanges.block({ name: dnsName(name), client: clientOf(address), time }, dnsName(rule.replace(/^\*\./, '')));
      return true;
    };
  },
};
