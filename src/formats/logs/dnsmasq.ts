import { remember } from '../../core/collections.js';
import { dnsName, type LineReader, type LogFormat, type Sink, type Site } from './events.js';
import { prefixClock } from './log-time.js';

const TAG = /\b(?:dnsmasq(?:-dhcp|-tftp)?|pihole-FTL)(?:\[\d+\])?: /;
/** What log-queries=extra and =proto put first. */
const EXTRA = /^(?:(?:UDP|TCP) )?\d+ (\S+)\/\d+ /;
const QUERY = /^query\[[\w=]+\] (\S+) from (\S+)$/;
const UPSTREAM = /^(?:reply|cached|cached-stale) (\S+) is (.+?)(?: \(DNSSEC signed\))?$/;
const LOCAL =
  /^(?:config|\/\S+|(?:gravity blocked|(?:exactly|regex) (?:blacklisted|denied))(?: \(CNAME\))?|blocked upstream with .{1,30}? address) (\S+) is \S+(?: \(.*\))?$/;
const OTHER = /^(?:forwarded \S+ to |validation |dnssec-query\[)/;
const ADDRESS = /^(?:\d+\.\d+\.\d+\.\d+|[0-9a-f]*:[0-9a-f:.]+)$/;
const ASKERS_KEPT = 5000;
const LONGEST_CHAIN = 20;

/** dnsmasq, and Pi-hole 5 and 6. The log doesn't say which list blocked a name, and most blocks are ads. */
function reader(sink: Sink, site: Site): LineReader {
  const timeOf = prefixClock(site.clock);
  /** Without log-queries=extra, an answer's client is the last one that asked for its name. */
  const askers = new Map<string, string>();
  /** An answer takes a line for each CNAME and each address. These are its names so far. */
  let chain: string[] = [];
  let chainEnded = false;

  function upstream(name: string, value: string, client: string | undefined, time: number): void {
    if ((chainEnded && name !== chain.at(-1)) || chain.length > LONGEST_CHAIN) chain = [];
    if (name !== chain.at(-1)) chain = [...chain, name];
    chainEnded = value !== '<CNAME>';
    const asked = chain[0] ?? name;
    const lookup = { name: asked, aliases: chain.slice(1), client: client ?? askers.get(asked), time };
    if (ADDRESS.test(value)) sink.lookup({ outcome: 'resolved', ...lookup, addresses: [value] });
    else if (value === 'NXDOMAIN' && chain.length === 1) sink.lookup({ outcome: 'missing', ...lookup });
    else if (value === 'blocked during CNAME inspection') sink.lookup({ outcome: 'blocked', name, time });
  }

  return (line) => {
    const tag = TAG.exec(line);
    // A web visitor can type the tag into a request, but that comes after a quote.
    if (tag && line.lastIndexOf('"', tag.index) >= 0) return false;
    let message = tag ? line.slice(tag.index + tag[0].length) : line;
    const [extra, client] = EXTRA.exec(message) ?? [];
    if (extra) message = message.slice(extra.length);
    const time = timeOf(tag ? line.slice(0, tag.index) : '');

    const [, answered, value] = UPSTREAM.exec(message) ?? [];
    if (answered && value) {
      upstream(dnsName(answered), value, client, time);
      return true;
    }
    chain = [];
    const [, asked, asker] = QUERY.exec(message) ?? [];
    if (asked && asker) {
      remember(askers, dnsName(asked), asker, ASKERS_KEPT);
      return true;
    }
    const [, blocked] = LOCAL.exec(message) ?? [];
    if (blocked) sink.lookup({ outcome: 'blocked', name: dnsName(blocked), time });
    return blocked !== undefined || tag !== null || OTHER.test(message);
  };
}

export const dnsmasq: LogFormat = { name: 'dnsmasq', text: reader };
