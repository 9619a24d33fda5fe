import { Type } from '@sinclair/typebox';
import { NoQuery } from '../../../contract/common.js';
import { encryptedAddressesOf } from '../../../contract/device-set-up.js';
import { resolverEndpointsIn } from '../../../core/resolving.js';
import { DOH_TYPE, MOST_MESSAGE_BYTES } from '../../../dns/wire.js';
import { linkCaller } from '../../../operations/profiles.js';
import { appleConfiguration } from '../../../publish/apple-profile.js';
import { readBody } from '../body.js';
import { explaining } from '../dashboard/explaining.js';
import { throttle } from '../dashboard/throttle.js';
import { Refusal } from '../refusal.js';
import type { Answer, ServiceRoute } from '../route.js';
import { NO_BODY } from '../route.js';

const DohQuery = Type.Object({
  dns: Type.Optional(Type.String({ description: 'For a GET: the DNS query, in base64url.' })),
});
const PARAMS = {
  id: "A profile's `resolver_id`.",
  device: 'Any name for the device, which alerts and the Activity page then show.',
};

function dohRoute(method: 'GET' | 'POST'): ServiceRoute<typeof DohQuery> {
  return {
    ...{ method, path: '/dns-query/:id', access: 'open', isReadOnly: true, query: DohQuery, response: DOH_TYPE },
    summary: "DNS over HTTPS, with a profile's list",
    params: { id: `${PARAMS.id} A slash and a name for the device may follow it.` },
    body: method === 'POST' ? DOH_TYPE : undefined,
    async handle({ params, query, request }, { resolver, proxies }): Promise<Answer> {
      if (!resolver) throw new Refusal(404, 'This service has no resolver; the operator starts one with --filter');
      const [resolverId = '', ...device] = (params.id ?? '').split('/');
      const body = method === 'POST' ? await readBody(request, MOST_MESSAGE_BYTES + 1) : NO_BODY;
      proxies.warnIfUnnamed(request);
      const result = await resolver.answerDoh(
        { resolverId, deviceName: device.filter(Boolean).join('/') },
        proxies.addressOf(request),
        {
          ...{ method, encoded: query.dns, contentType: request.headers['content-type'] },
          body: Buffer.from(Uint8Array.from(body).buffer),
        },
      );
      if ('status' in result) throw new Refusal(result.status, result.message);
      return { type: DOH_TYPE, body: Buffer.from(result.reply) };
    },
  };
}

export const DOH_ROUTES: ServiceRoute<typeof DohQuery>[] = [dohRoute('GET'), dohRoute('POST')];

export const linkAddress: ServiceRoute<typeof NoQuery> = {
  method: 'POST',
  path: '/resolver/link/:secret',
  access: 'open',
  summary: "Has the server's resolver answer the caller's public address with a profile's list",
  description:
    'The whole URL is the `link_url` of the profile. The link lapses after 7 days, unless this is called again.',
  params: { secret: 'The secret in that URL.' },
  query: NoQuery,
  response: Type.Object({ address: Type.String(), expires_at: Type.String() }),
  async handle({ params, request }, services): Promise<string> {
    const { ingest, proxies, log } = services;
    await throttle({ ...services, request }, 'links');
    return JSON.stringify(await explaining(linkCaller(ingest, params.secret ?? '', proxies.addressOf(request)), log));
  },
};

const AppleQuery = Type.Object({ device: Type.Optional(Type.String({ maxLength: 63, description: PARAMS.device })) });

export const appleProfile: ServiceRoute<typeof AppleQuery> = {
  method: 'GET',
  path: '/resolver/apple/:id',
  access: 'open',
  summary: "A configuration profile that has macOS or iOS use a profile's DoH address",
  params: { id: PARAMS.id },
  query: AppleQuery,
  response: 'application/x-apple-aspen-config',
  handle({ params, query }, { live }): Answer {
    const { profiles, state } = live.replica.known;
    const profile = [...profiles.values()].find(({ resolverId }) => resolverId === params.id);
    const addresses = profile && encryptedAddressesOf(resolverEndpointsIn(state), profile.resolverId, query.device);
    if (!profile || !(addresses?.https || addresses?.tls?.includes(':') === false))
      throw new Refusal(404, 'There is no such resolver, or it has no encrypted address');
    return {
      type: 'application/x-apple-aspen-config',
      headers: ['Content-Disposition', 'attachment; filename="reefbell.mobileconfig"'],
      body: appleConfiguration(profile.id, addresses),
    };
  },
};
