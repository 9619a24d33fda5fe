import { checkObject } from '../../../contract/check.js';
import { NoQuery } from '../../../contract/common.js';
import {
  SensorCampaigns,
  SensorHealth,
  SensorListQuery,
  SensorNews,
  SensorNewsQuery,
  SensorOrders,
} from '../../../contract/sensor.js';
import { blockLinkKey } from '../../../core/block-link.js';
import { bytesOf } from '../../../core/bytes.js';
import { EXEMPTION_PARTS } from '../../../core/exemptions.js';
import { KINDS } from '../../../core/kinds/index.js';
import { blocksCampaigns } from '../../../core/resolving.js';
import { SECOND } from '../../../core/time.js';
import { recordHealth } from '../../../operations/sensors.js';
import { watchOrders } from '../../../operations/watch.js';
import { readJson } from '../body.js';
import { readCursor } from '../cursor.js';
import { bearerIn } from '../gate.js';
import { Refusal } from '../refusal.js';
import type { Answer, Call, Route, ServiceRoute } from '../route.js';
import { listAnswer, valueListAnswer } from '../send-list.js';
import type { Services } from '../services.js';

async function ordersFor({ credential, views }: Call<unknown>, services: Services): Promise<string> {
  const approved = Boolean(credential?.approved);
  const { view, profile } = (credential?.profileId && (await views.profile(credential.profileId))) || {};
  return JSON.stringify({
    id: credential?.id ?? '',
    approved,
    ...(approved ? await watchOrders(services.ingest.store, credential?.principal.accountId ?? null) : { watch: [] }),
    campaigns: approved || credential?.paid ? views.campaigns.version : '',
    profile: view &&
      profile && {
        id: profile.id,
        type: [...view.types],
        min_confidence: view.minConfidence,
        allows: [...view.overlay.allows],
        allowed_at: await views.allowTimes(credential?.profileId ?? ''),
        blocks: [...view.overlay.blocks],
        ...(blocksCampaigns(profile, services.live.replica.known.profiles) && { block_campaigns: true }),
        link_key: blockLinkKey(services.live.replica.state.cookieKey, profile.id),
        history_seconds: profile.history === null ? undefined : profile.history / SECOND,
      },
  } satisfies SensorOrders);
}

export const sensorOrders: ServiceRoute<typeof NoQuery> = {
  method: 'GET',
  path: '/v1/sensor/orders',
  access: 'sensor',
  summary: 'What a sensor should watch for',
  query: NoQuery,
  response: SensorOrders,
  handle: ordersFor,
};

export const sensorHealth: ServiceRoute<typeof NoQuery> = {
  method: 'POST',
  path: '/v1/sensor/health',
  access: 'sensor',
  summary: "A sensor's sign of life",
  query: NoQuery,
  body: SensorHealth,
  response: SensorOrders,

  async handle(call, services): Promise<string> {
    const { request, credential } = call;
    const health = checkObject(SensorHealth, await readJson(request), 'The body');
    await recordHealth(services.ingest, credential?.id ?? '', health);
    return ordersFor(call, services);
  },
};

export const sensorList: Route<typeof SensorListQuery> = {
  method: 'GET',
  path: '/v1/sensor/list',
  access: 'follower',
  summary: "The blocklist, for a sensor's own copy",
  description:
    "The same as `/blocklist.txt`, which a sensor's token doesn't open. A sensor that is tied to a profile gets that profile's. With `times` only the profile's filter applies, and the sensor applies its allows and blocks.",
  query: SensorListQuery,
  response: 'text/plain',
  async handle(call): Promise<Answer> {
    const { times, types, kind } = call.query;
    if (!kind) return listAnswer(call, { format: 'domains', withTimes: times && (types ? 'and types' : true) });
    return valueListAnswer(call, { format: 'sensor', types: KINDS.address.blocksAnswersAs });
  },
};

export const sensorNews: ServiceRoute<typeof SensorNewsQuery> = {
  method: 'GET',
  path: '/v1/sensor/news',
  access: 'sensor',
  summary: 'Waits until a sensor that filters has something to fetch',
  description:
    'The answer comes when the list has changed since `after`, when `version` differs from `seen`, or after 20 seconds.',
  query: SensorNewsQuery,
  response: SensorNews,
  async handle({ query: { after, seen }, request, credential }, { live, credentials }): Promise<string> {
    const secret = bearerIn(request.headers.authorization ?? '');
    const cursor = after ? readCursor(after, 'after') : undefined;
    const wait = { seq: cursor?.seq, seen, isGone: () => request.socket.destroyed };
    // The credential is read again after each change, because the sensor must also hear that it was approved or given a
    // profile.
    return JSON.stringify(
      await live.sensorNews.waitFor(wait, async () => (await credentials.find(secret)) ?? credential),
    );
  },
};

export const sensorExemptions: ServiceRoute<typeof NoQuery> = {
  method: 'GET',
  path: '/v1/sensor/exemptions/:part',
  access: 'follower',
  summary: "The operator's allows or protections, as hashes, for a sensor that filters",
  description: 'They keep a name from being blocked for its alias or its address.',
  params: { part: '`allows` or `protections`.' },
  query: NoQuery,
  response: 'application/octet-stream',
  async handle({ params }, { live }): Promise<Answer> {
    const part = EXEMPTION_PARTS.find((known) => known === params.part);
    if (!part) throw new Refusal(400, `part must be one of ${EXEMPTION_PARTS.join(', ')}`);
    return { type: 'application/octet-stream', body: bytesOf((await live.replica.exemptions.latest(part)).hashes) };
  },
};

export const sensorCampaigns: Route<typeof NoQuery> = {
  method: 'GET',
  path: '/v1/sensor/campaigns',
  access: 'follower',
  summary: "The patterns of the campaigns of a sensor's audience",
  query: NoQuery,
  response: SensorCampaigns,
  handle: ({ views: { campaigns } }) =>
    JSON.stringify({ data: [...campaigns.all], version: campaigns.version } satisfies SensorCampaigns),
};
