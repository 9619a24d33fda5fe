import { setImmediate as nextTurn } from 'node:timers/promises';
import { Type } from '@sinclair/typebox';
import { checkObject } from '../../../contract/check.js';
import { NoQuery } from '../../../contract/common.js';
import { type BadItem, BulkAnswer, BulkLookup, LONGEST_ITEM } from '../../../contract/lookups.js';
import { canonicalAddress } from '../../../core/address.js';
import { batchesOf } from '../../../core/collections.js';
import { Abandoned } from '../../../core/failure.js';
import { isWrittenAsUrl } from '../../../core/kinds/url.js';
import { spelledHost } from '../../../core/normalise.js';
import { canonicalUrl } from '../../../core/url.js';
import type { Views } from '../../../publish/views.js';
import { readJson } from '../body.js';
import { readDomain, readUrl } from '../read-subject.js';
import { Refusal } from '../refusal.js';
import type { Answer, Route } from '../route.js';
import { longJson } from '../send-pieces.js';

const AT_ONCE = 25;
/** Items are checked one by one later, because with `partial` a bad item must not fail the whole request. */
const Envelope = Type.Object({
  ...BulkLookup.properties,
  items: Type.Array(Type.Unknown({ type: 'string' }), { maxItems: BulkLookup.properties.items.maxItems }),
});

export const lookup: Route<typeof NoQuery> = {
  method: 'POST',
  path: '/v1/threats/lookup',
  access: 'paid',
  isReadOnly: true,
  summary: 'Many names, URLs and addresses at once',
  description: "The single lookups' answers, in order. It counts as one request.",
  query: NoQuery,
  body: BulkLookup,
  response: BulkAnswer,

  async handle({ request, views }): Promise<Answer | string> {
    const { items, partial } = checkObject(Envelope, await readJson(request), 'The body');
    const lookups = items.map((item, index) => {
      try {
        return lookupOf(views, item, `items[${index}]`);
      } catch (error) {
        if (partial && error instanceof Refusal) return async (): Promise<BadItem> => ({ item, error: error.message });
        throw error;
      }
    });
    const batches = [...batchesOf(lookups, AT_ONCE)].map((batch, at) => async (): Promise<string> => {
      if (at > 0) await nextTurn();
      if (request.socket.destroyed) throw new Abandoned();
      const answers = await Promise.all(batch.map((look) => look()));
      return `${at > 0 ? ',' : ''}${JSON.stringify(answers).slice(1, -1)}`;
    });
    return longJson([() => '{"data":[', ...batches, () => ']}']);
  },
};

function lookupOf(views: Views, item: unknown, name: string): () => Promise<unknown> {
  if (typeof item !== 'string' || item.length > LONGEST_ITEM)
    throw new Refusal(400, `${name} must be a string of at most ${LONGEST_ITEM} characters`);
  if (isWrittenAsUrl(item) && canonicalUrl(item)) {
    const url = readUrl(item, name);
    return () => views.url(url, item);
  }
  const address = canonicalAddress(spelledHost(item) ?? '');
  if (address) return () => views.address(address);
  const domain = readDomain(item, `${name}, unless it is an address,`);
  return () => views.domain(domain, true);
}
