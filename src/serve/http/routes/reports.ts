import { NoQuery } from '../../../contract/common.js';
import { Batch, Receipt } from '../../../contract/reports.js';
import { takeBatch } from '../../../ingest/intake.js';
import { readJson } from '../body.js';
import { readBatch } from '../read-batch.js';
import { Refusal } from '../refusal.js';
import type { Call, ServiceRoute } from '../route.js';
import type { Services } from '../services.js';

export const reports: ServiceRoute<typeof NoQuery> = {
  method: 'POST',
  path: '/v1/reports',
  access: 'sensor',
  summary: "A sensor's reports, blocks, answers and hits",
  description:
    'At most 5,000 items and 2 MB. The same `batch_id` again within 7 days gives the first answer, and changes nothing.',
  query: NoQuery,
  body: Batch,
  response: Receipt,

  handle: async (call, services) => deliverBatch(await readJson(call.request), call, services),
};

/** Stores a sensor's batch, and gives its receipt as JSON. */
export async function deliverBatch(
  body: unknown,
  { credential, principal }: Call<unknown>,
  services: Services,
): Promise<string> {
  const { batchId, observations, receipt } = readBatch(body, services.clock());
  const sensor = { id: credential?.id ?? '', audience: principal.audience };
  const answer = await takeBatch(services.ingest, sensor, batchId, observations, JSON.stringify(receipt));
  if (answer === undefined) throw new Refusal(401, 'This sensor was revoked');
  return answer;
}
