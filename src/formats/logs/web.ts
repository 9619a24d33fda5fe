import { isIP } from 'node:net';
import { parseDate } from '../readers/dates.js';
import { HINT, type LineReader, type LogFormat, type Sink, type Site } from './events.js';
import { hostsInPayload } from './payload.js';
import { ATTACKS, decodeField } from './web-attacks.js';
import { Referrers, UNWANTED_AGENT } from './web-crawlers.js';

const QUOTED = '"([^"\\\\]*(?:\\\\.[^"\\\\]*)*)"';
const ACCESS = new RegExp(
  `^([^"[]{0,400}(?:\\[\\d+\\]: [^"[]{0,400})?)\\[(\\d\\d)/(\\w{3})/(\\d{4}):([\\d:]{8} [+-]\\d{4})\\] ${QUOTED} \\d{3} \\S+(?: ${QUOTED} ${QUOTED})?`,
);
const NGINX_ERROR = /^\d{4}\/\d\d\/\d\d [\d:]{8} \[\w+\] \d+#\d+: /;

/** nginx's and Apache's common and combined formats, with or without a virtual host in front. */
function reader(sink: Sink, site: Site): LineReader {
  const referrers = new Referrers();
  return (line) => {
    const [, start, day, month, year, clock, request = '', referrer = '', agent = ''] = ACCESS.exec(line) ?? [];
    if (start === undefined) return NGINX_ERROR.test(line);
    // The user name comes after the client, and is the visitor's to choose.
    const before = start.replace(/^.*?: /, (prefix) => (prefix.includes(' - ') ? prefix : '')).split(' ');
    const at = before.findIndex((word) => isIP(word));
    const client = before[at] ?? '';
    const virtualHost = at > 0 ? before[at - 1]?.replace(/:\d+$/, '') : undefined;
    const report = (finding: Omit<Parameters<Sink['finding']>[0], 'time'>): void =>
      sink.finding({ ...finding, time: parseDate(`${day} ${month} ${year} ${clock}`) ?? site.clock() });

    const fields = [request, referrer, agent].map(decodeField);
    const payloads = fields.flatMap((text, index) => {
      const attack = ATTACKS.find(({ pattern, inHeaders }) => (index === 0 || inHeaders) && pattern.test(text));
      return attack ? [{ text: index === 1 ? text.slice(text.search(attack.pattern)) : text, attack }] : [];
    });
    for (const { text, attack } of payloads) {
      report({
        addresses: [client],
        type: 'exploit',
        confidence: attack.probe ? 0.5 : 0.8,
        reason: `a web request with ${attack.name}`,
      });
      // A request line can be a whole URL, whose host is the victim's.
      for (const host of hostsInPayload(text.replace(/^\w+ https?:\/\/[^/]*/, '')).filter(
        (name) => name !== virtualHost,
      )) {
        report({
          host,
          addresses: [],
          type: 'exploit',
          confidence: HINT,
          reason: `the callback host of ${attack.name}`,
        });
      }
    }
    if (payloads.length > 0) return true;

    const [crawler] = UNWANTED_AGENT.exec(agent) ?? [];
    if (crawler) {
      const hint = { type: 'crawler', confidence: HINT, reason: `crawls as ${crawler}` } as const;
      report({ ...hint, addresses: [client] });
      for (const host of hostsInPayload(agent)) report({ ...hint, host, addresses: [] });
    }
    const host = referrers.spamIn(client, request.split(' ')[1] ?? '', referrer, agent, virtualHost);
    if (host) report({ host, addresses: [], type: 'crawler', confidence: HINT, reason: 'referrer spam' });
    return true;
  };
}

export const web: LogFormat = { name: 'web access', text: reader };
