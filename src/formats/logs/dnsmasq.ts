import { remember } from '../../core/collections.js';
import { prefixClock } from '../../core/dates.js';
import { clientOf } from './client.js';
import { dnsName, type LineReader, type LogFormat, type Sink, type Site } from './events.js';

const TAG = /\b(?:dnsmasq(?:-dhcp|-tftp)?|pihole-FTL)(?:\[\d+\])?: /;
/** `pihole -t` and the web page's live log keep the time, and drop the tag. */
const BARE_TIME = /^(?:(?:[A-Z][a-z]{2} [ \d]?\d|\d{4}-\d\d-\d\d) )?\d\d:\d\d:\d\d(?:\.\d+)?:? /;
/** Matches the serial number and client that `log-queries=extra` and `log-queries=proto` put before each message. */
const EXTRA = /^(?:(?:UDP|TCP) )?(\d+) (\S+)\/\d+ /;
const QUERY = /^query\[[\w=]+\] (\S+) from (\S+)$/;
const UPSTREAM = /^(reply|cached|cached-stale) (\S+) is ([^(]*[^( ])/;
const LOCAL =
  /^(?:config|\/\S+|(?:gravity blocked|(?:exactly|regex) (?:blacklisted|denied))(?: \(CNAME\))?|blocked upstream with (?:EDE ?15|NXDOMAIN \+ no RA|known address \(IPv[46]\)|0\.0\.0\.0|::|\S+ address)) (\S+) is \S+(?: \(.*\))?$/;
/** Pi-hole writes one of these in place of an answer that it replaces with a block. */
const BLOCKED_ANSWER = /^blocked (?:during CNAME inspection|due to upstream response)/;
const OTHER = /^(?:forwarded \S+ to |validation |dnssec-query\[)/;
/** dnsmasq logs these lines between the lines of one answer, so they don't end the answer. */
const ASIDE = /^(?:ipset|nftset) add /;
const ADDRESS = /^(?:\d+\.\d+\.\d+\.\d+|[0-9a-f]*:[0-9a-f:.]+)$/;
/** Matches a DHCP lease, or a reverse lookup that was answered from a lease. With log-dhcp, a number comes first. */
const HOST =
  /^(?:(?:\d+ )?(?:DHCPACK|DHCPREPLY)\(\S+\) (\S+) [\da-f:-]+|DHCP ([\d.]+|[\da-f]*:[\da-f:.]+) is) ([\w.-]+) ?$/;
const ASKERS_KEPT = 5000;
const LONGEST_CHAIN = 20;
/** A client asks for up to three types at once: A, AAAA and HTTPS. The cap lets the count recover after timeouts. */
const MOST_UNANSWERED = 3;

interface Asker {
  client: string | undefined;
  unanswered: number;
}

/**
 * Reads the logs of dnsmasq and of Pi-hole 5 and 6. They don't say which list blocked a name, and most blocks are ads.
 */
function reader(sink: Sink, site: Site): LineReader {
  const timeOf = prefixClock(site.clock);
  /** Without log-queries=extra, an answer's client is the last one that asked for its name. */
  const askers = new Map<string, Asker>();
  /** An answer takes one line for each CNAME and each address. `chain` holds the names in the current answer so far. */
  let chain: string[] = [];
  let chainEnded = false;
  let chainSerial: string | undefined;

  function clientFor(name: string, extra: RegExpExecArray | null): string | undefined {
    return extra ? clientOf(extra[2]) : askers.get(name)?.client;
  }

  function markAnswered(name: string, extra: RegExpExecArray | null, time: number): void {
    const asker = askers.get(name);
    if (asker?.unanswered) asker.unanswered--;
    // An answer is counted as a query only if the log has no query lines, which means that they were filtered out.
    if (askers.size === 0) sink.query({ name, client: clientFor(name, extra), time });
  }

  /** An answer can end with a CNAME. The next line then belongs to another lookup, and must not join this chain. */
  function continuesChain(name: string, serial: string | undefined, isCached: boolean): boolean {
    if (chain.length === 0 || chain.length > LONGEST_CHAIN || serial !== chainSerial) return false;
    if (chainEnded) return name === chain.at(-1);
    return isCached || serial !== undefined || !askers.get(name)?.unanswered;
  }

  function upstream(answer: RegExpExecArray, extra: RegExpExecArray | null, time: number): void {
    const name = dnsName(answer[2] ?? '');
    const value = answer[3] ?? '';
    const serial = extra?.[1];
    if (!continuesChain(name, serial, answer[1] !== 'reply')) {
      chain = [name];
      markAnswered(name, extra, time);
    } else if (name !== chain.at(-1)) chain.push(name);
    chainSerial = serial;
    chainEnded = value !== '<CNAME>';
    if (!chainEnded) return;

    const asked = chain[0] ?? name;
    const client = clientFor(asked, extra);
    if (ADDRESS.test(value))
      sink.lookup({ outcome: 'resolved', name: asked, aliases: chain.slice(1), addresses: [value], client, time });
    else if (value === 'NXDOMAIN' && chain.length === 1) sink.lookup({ outcome: 'missing', name, client, time });
    else if (BLOCKED_ANSWER.test(value))
      sink.lookup({ outcome: 'blocked', name: asked, aliases: chain.slice(1), client, time });
  }

  return (line) => {
    const tag = TAG.exec(line);
    // A web visitor can put the tag into a request to forge a line, but an access log then has a quote before the tag.
    if (tag && line.lastIndexOf('"', tag.index) >= 0) return false;
    const prefix = tag ? line.slice(0, tag.index) : (BARE_TIME.exec(line)?.[0] ?? '');
    let message = line.slice(prefix.length + (tag?.[0].length ?? 0));
    const extra = EXTRA.exec(message);
    if (extra) message = message.slice(extra[0].length);

    const answer = UPSTREAM.exec(message);
    if (answer) {
      upstream(answer, extra, timeOf(prefix));
      return true;
    }
    if (!ASIDE.test(message)) chain = [];
    const query = QUERY.exec(message);
    if (query) {
      const name = dnsName(query[1] ?? '');
      const unanswered = Math.min((askers.get(name)?.unanswered ?? 0) + 1, MOST_UNANSWERED);
      const client = clientOf(query[2]);
      remember(askers, name, { client, unanswered }, ASKERS_KEPT);
      sink.query({ name, client, time: timeOf(prefix) });
      return true;
    }
    const blocked = LOCAL.exec(message)?.[1];
    if (blocked) {
      const name = dnsName(blocked);
      const time = timeOf(prefix);
      markAnswered(name, extra, time);
      sink.lookup({ outcome: 'blocked', name, client: clientFor(name, extra), time });
      return true;
    }
    const host = HOST.exec(message);
    const client = host && clientOf(host[1] ?? host[2]);
    if (client && host[3]) sink.hostName(client, host[3]);
    return host !== null || tag !== null || OTHER.test(message);
  };
}

export const dnsmasq: LogFormat = { name: 'dnsmasq', text: reader };
