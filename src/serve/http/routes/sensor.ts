import { checkObject } from '../../../contract/check.js';
import { NoQuery } from '../../../contract/common.js';
import { SensorHealth, SensorOrders } from '../../../contract/sensor.js';
import { recordHealth } from '../../../operations/sensors.js';
import { watchedDomains } from '../../../operations/watch.js';
import { readJson } from '../body.js';
import type { Call, Route } from '../route.js';
import { listAnswer } from '../send-list.js';

async function ordersFor({ credential, services }: Call<unknown>): Promise<string> {
  const approved = Boolean(credential?.paid);
  return JSON.stringify({
    approved,
    watch: approved ? await watchedDomains(services.ledger.store) : [],
  } satisfies SensorOrders);
}

export const sensorOrders: Route<typeof NoQuery> = {
  method: 'GET',
  path: '/v1/sensor/orders',
  access: 'sensor',
  summary: 'What a sensor should watch for',
  query: NoQuery,
  response: SensorOrders,
  handle: ordersFor,
};

export const sensorHealth: Route<typeof NoQuery> = {
  method: 'POST',
  path: '/v1/sensor/health',
  access: 'sensor',
  summary: "A sensor's sign of life",
  query: NoQuery,
  body: SensorHealth,
  response: SensorOrders,

  async handle(call): Promise<string> {
    const { request, credential, services } = call;
    const health = checkObject(SensorHealth, await readJson(request), 'The body');
    await recordHealth(services.ledger, credential?.id ?? '', health);
    return ordersFor(call);
  },
};

export const sensorList: Route<typeof NoQuery> = {
  method: 'GET',
  path: '/v1/sensor/list',
  access: 'follower',
  summary: "The blocklist, for a sensor's own copy",
  description: "The same as `/blocklist.txt`, which a sensor's token doesn't open.",
  query: NoQuery,
  response: 'text/plain',
  handle: (call) => listAnswer(call, { format: 'domains' }),
};
