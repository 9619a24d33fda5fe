import type { Registry } from 'prom-client';
import { faultOf } from '../../../access/credentials.js';
import { NoQuery } from '../../../contract/common.js';
import { bearerIn } from '../gate.js';
import { Refusal } from '../refusal.js';
import type { Answer, ServiceRoute } from '../route.js';
import type { Services } from '../services.js';

const registries = new WeakMap<Services, Promise<Registry>>();

export const metrics: ServiceRoute<typeof NoQuery> = {
  method: 'GET',
  path: '/metrics',
  access: 'open',
  summary: 'Metrics for Prometheus',
  query: NoQuery,
  response: 'text/plain',

  async handle({ request }, services): Promise<Answer> {
    const secret = bearerIn(request.headers.authorization ?? '');
    const credential = secret ? await services.credentials.find(secret) : undefined;
    const needed = "Metrics need a live key of an operator's account";
    if (faultOf(credential, services.clock())) throw new Refusal(401, needed, ['WWW-Authenticate', 'Bearer']);
    if (!credential?.principal.isOperator || (credential.kind !== 'live' && credential.kind !== 'admin'))
      throw new Refusal(403, needed);

    const loading = registries.get(services) ?? import('../metrics.js').then(({ metricsOf }) => metricsOf(services));
    registries.set(services, loading);
    const registry = await loading;
    return { type: registry.contentType, body: Buffer.from(await registry.metrics()) };
  },
};
