import { usableDomain } from '../../core/normalise.js';
import { HOUR } from '../../core/time.js';
import { catalogueRecords, feedRecords } from '../../feeds/status.js';
import {
  chooseFromCatalogue,
  ownFeed,
  pullSoon,
  type Subscription,
  subscribe,
  subscriptionTo,
  unsubscribe,
} from '../../feeds/subscriptions.js';
import { unwatch, watch, watchedDomains } from '../../operations/watch.js';
import { Refusal } from '../../serve/http/refusal.js';
import type { Handlers, Visit } from '../../serve/http/dashboard/handler.js';

async function start({ ledger, isDemo }: Visit, feeds: Subscription[], acceptsTerms: boolean = false): Promise<void> {
  if (isDemo) throw new Refusal(400, 'A demo has made-up threats only, and pulls no feeds');
  if (!acceptsTerms && feeds.some((feed) => feed.restricted))
    throw new Refusal(400, 'This feed may not be republished; enable it from the catalogue, where its terms are shown');
  await subscribe(ledger, feeds);
}

export const consoleSourceHandlers = {
  'GET /app/console/feeds': async (_input, { ledger }) => ({
    feeds: await feedRecords(ledger),
    catalogue: catalogueRecords(),
  }),

  async 'POST /app/console/feeds/enable'({ name, accept_terms }, visit) {
    const feeds = chooseFromCatalogue(name).map((entry) => subscriptionTo(entry, visit.catalogueMirror));
    await start(visit, feeds, accept_terms);
    await visit.note('feeds enable', name);
  },

  async 'POST /app/console/feeds/add'({ name, url, type = null }, visit) {
    await start(visit, [{ ...ownFeed(name, url), type, interval: HOUR, header: null, protects: null, recentOnly: 0 }]);
    await visit.note('feeds add', name);
  },

  async 'POST /app/console/feeds/pull'({ name }, { ledger, note }) {
    await pullSoon(ledger, name);
    await note('feeds pull', name);
  },

  async 'POST /app/console/feeds/remove'({ name }, { ledger, note }) {
    const { retracted } = await unsubscribe(ledger, name);
    await note('feeds remove', name);
    return { retracted };
  },

  'GET /app/console/watch': (_input, { ledger }) => watchedDomains(ledger.store),

  async 'POST /app/console/watch/add'(input, { ledger, note }) {
    const domain = usableDomain(input.domain);
    await watch(ledger, domain);
    await note('watch add', domain);
  },

  async 'POST /app/console/watch/remove'(input, { ledger, note }) {
    const domain = usableDomain(input.domain);
    await unwatch(ledger, domain);
    await note('watch remove', domain);
  },
} satisfies Partial<Handlers>;
