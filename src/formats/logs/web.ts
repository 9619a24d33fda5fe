import { type Finding, HINT, type LogFormat, type Sink, type Site } from './events.js';
import { hostsInPayload } from './payload.js';
import { ATTACKS, decodeField } from './web-attacks.js';
import { Referrers, UNWANTED_AGENT } from './web-crawlers.js';
import { type RequestContext, visitInLine, visitInRecord } from './web-lines.js';

const NAME = 'web access';
const ERROR_LINE = /^(?:\d{4}\/\d\d\/\d\d [\d:]{8} \[\w+\] \d+#\d+: |\[\w{3} \w{3} [ \d]\d [\d:.]{8,15} \d{4}\] \[)/;

function judge(visit: RequestContext, referrers: Referrers, sink: Sink): void {
  const { client, request, referrer, agent, virtualHost } = visit;
  const report = (finding: Omit<Finding, 'time'>): void => sink.finding({ ...finding, time: visit.time() });

  const payloads = [request, referrer, agent].map(decodeField).flatMap((text, index) => {
    const attacks = ATTACKS.filter(({ pattern, inHeaders }) => (index === 0 || inHeaders) && pattern.test(text));
    const attack = attacks.find(({ callsBack }) => callsBack) ?? attacks[0];
    return attack ? [{ text, attack }] : [];
  });
  for (const { text, attack } of payloads) {
    const reason = `a web request with ${attack.name}`;
    report({ addresses: [client], type: 'exploit', confidence: attack.probe ? 0.5 : 0.8, reason });
    // Only hosts after the exploit's start count. Text before it names the victim, a browser or a crawler.
    const hosts = attack.callsBack ? hostsInPayload(text.slice(text.search(attack.pattern))) : [];
    for (const host of hosts.filter((name) => name !== virtualHost))
      report({ host, addresses: [], type: 'exploit', confidence: HINT, reason: `the callback host of ${attack.name}` });
  }
  if (payloads.length > 0) return;

  const [crawler] = UNWANTED_AGENT.exec(agent) ?? [];
  if (crawler) {
    const hint = { type: 'crawler', confidence: HINT, reason: `crawls as ${crawler}` } as const;
    report({ ...hint, addresses: [client] });
    for (const host of hostsInPayload(agent)) report({ ...hint, host, addresses: [] });
  }
  const host = referrers.spamIn(visit);
  if (host) report({ host, addresses: [], type: 'crawler', confidence: HINT, reason: 'referrer spam' });
}

/** Makes a function that checks each request of one log for attacks. It returns false if it was given no request. */
export function visitJudge(sink: Sink, site: Site): (visit: RequestContext | undefined) => boolean {
  const referrers = new Referrers(site);
  return (visit) => {
    if (visit) judge(visit, referrers, sink);
    return visit !== undefined;
  };
}

export const web: LogFormat = {
  name: NAME,
  text(sink, site) {
    const see = visitJudge(sink, site);
    return (line) => see(visitInLine(line, site)) || ERROR_LINE.test(line);
  },
};

export const webJson: LogFormat = {
  name: NAME,
  json(sink, site) {
    const see = visitJudge(sink, site);
    return (record) => see(visitInRecord(record, site));
  },
};
