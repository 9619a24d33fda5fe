import { setImmediate as nextTurn } from 'node:timers/promises';
import { checkObject } from '../../contract/check.js';
import { NoQuery } from '../../contract/common.js';
import { BulkAnswer, BulkLookup } from '../../contract/lookups.js';
import { canonicalAddress } from '../../core/address.js';
import { batchesOf } from '../../core/collections.js';
import { spelledHost } from '../../core/normalise.js';
import { readJson } from '../../serve/http/body.js';
import { readDomain } from '../../serve/http/read-subject.js';
import type { Route } from '../../serve/http/route.js';

const AT_ONCE = 50;

export const lookup: Route<typeof NoQuery> = {
  method: 'POST',
  path: '/v1/threats/lookup',
  access: 'paid',
  summary: 'Many names and addresses at once',
  description: "The single lookups' answers, in order. It counts as one request.",
  query: NoQuery,
  body: BulkLookup,
  response: BulkAnswer,

  async handle({ request, views }): Promise<string> {
    const { items } = checkObject(BulkLookup, await readJson(request), 'The body');
    const lookups = items.map((item, index) => {
      const address = canonicalAddress(spelledHost(item) ?? '');
      if (address) return () => views.address(address);
      const domain = readDomain(item, `items[${index}], unless it is an address,`);
      return () => views.domain(domain);
    });
    const data: unknown[] = [];
    for (const batch of batchesOf(lookups, AT_ONCE)) {
      data.push(...(await Promise.all(batch.map((look) => look()))));
      await nextTurn();
    }
    return JSON.stringify({ data });
  },
};
