import { NoQuery } from '../../../contract/common.js';
import { BouncerStreamQuery, DecisionsQuery } from '../../../contract/crowdsec.js';
import { THREAT_TYPES } from '../../../core/threat.js';
import type { BouncerFilter } from '../../../publish/crowdsec/bouncers.js';
import { readRange } from '../read-subject.js';
import type { Answer, Call, Route } from '../route.js';
import { JSON_TYPE } from '../route.js';
import { profileOfCaller } from '../send-list.js';
import { streamed } from '../send-pieces.js';

const COMMON = { method: 'GET', access: 'bouncer', response: 'application/json' } as const;

/** Crawlers are banned only if a profile names that type, because banning them locks out harmless research scanners. */
async function filterFor(call: Call<unknown>): Promise<BouncerFilter> {
  const own = await profileOfCaller(call);
  const types = own?.profile.types ? own.view.types : THREAT_TYPES.filter((type) => type !== 'crawler');
  return { types, minConfidence: own?.view.minConfidence ?? 0 };
}

export const bouncerStream: Route<typeof BouncerStreamQuery> = {
  ...COMMON,
  path: '/crowdsec/v1/decisions/stream',
  summary: "Listed addresses for CrowdSec's bouncers: what to ban and to unban since the last poll",
  query: BouncerStreamQuery,
  async handle(call): Promise<Answer> {
    const { views, query, request, credential, node } = call;
    // A HEAD request gets no bans, so it must not advance the position that the server keeps for the bouncer.
    if (request.method === 'HEAD') return { type: JSON_TYPE, body: streamed([]) };
    const id = `${credential?.id} ${node.proxies.addressOf(request)}`;
    return {
      type: JSON_TYPE,
      body: streamed(await views.bouncers.stream(id, query.startup ?? false, await filterFor(call))),
    };
  },
};

export const bouncerDecisions: Route<typeof DecisionsQuery> = {
  ...COMMON,
  path: '/crowdsec/v1/decisions',
  summary: 'The bans of one address or range, or all bans',
  description: 'The answer is `null` when there are none.',
  query: DecisionsQuery,
  async handle(call): Promise<Answer | string> {
    const { ip, range, value, scope = 'ip' } = call.query;
    const filter = await filterFor(call);
    if (!/^(?:ip|range)$/i.test(scope)) return 'null';
    const given = ip ?? range ?? value;
    if (!given) return { type: JSON_TYPE, body: streamed(call.views.bouncers.allDecisions(filter)) };
    const decisions = call.views.bouncers.decisionsOver(readRange(given, 'ip'), filter);
    return JSON.stringify(decisions.length > 0 ? decisions : null);
  },
};

export const bouncerMetrics: Route<typeof NoQuery> = {
  ...COMMON,
  method: 'POST',
  isReadOnly: true,
  access: 'open',
  path: '/crowdsec/v1/usage-metrics',
  summary: "Takes the figures that CrowdSec's programs send, and keeps none of them",
  query: NoQuery,
  handle: () => ({ status: 201, type: JSON_TYPE, body: 'null' }),
};
