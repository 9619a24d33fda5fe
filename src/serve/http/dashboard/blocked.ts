import { roleIn } from '../../../access/grants.js';
import { describeCause } from '../../../core/block-link.js';
import { openBlockLink, requestAllow, standingOfBlock } from '../../../operations/block-links.js';
import type { Handlers } from './handler.js';
import { throttle } from './throttle.js';

/** The endpoints of the page that the link in a blocked DNS answer opens. */
export const blockedHandlers = {
  async 'GET /app/blocked'({ block }, { ingest, linkKey, views, caller, resolver, proxies, request }) {
    const { link, profile } = await openBlockLink(ingest.store, linkKey, block);
    const { domain, via, type } = link;
    const found = type && (await views.check(via, via));
    const isInside =
      (caller && roleIn(caller.grants, profile.accountId)) ||
      (!proxies.isBehindUnnamed(request) && (await resolver?.networkAt(proxies.addressOf(request))) === profile.id);
    // A link can be passed on. So a reason that comes from the internal list is shown only to a visitor who is on the
    // profile's network or has a role in its account.
    const mayExplain = !type || found?.threat?.type === type || isInside;
    return {
      domain,
      why: mayExplain ? describeCause(domain, link) : null,
      listed: found?.listed ? via : null,
      ...(await standingOfBlock(ingest.store, profile, domain)),
    };
  },

  async 'POST /app/blocked/ask'({ block, message = '' }, context) {
    const { link } = await openBlockLink(context.ingest.store, context.linkKey, block);
    await throttle(context, 'allow requests');
    await requestAllow(context.ingest, link, message);
  },
} satisfies Partial<Handlers>;
