import { appealRecord, appealWith, fileAppeal } from '../../access/appeals.js';
import { withoutControls } from '../../core/text.js';
import { readDomain } from '../../serve/http/read-subject.js';
import { Refusal } from '../../serve/http/refusal.js';
import type { Handlers } from '../../serve/http/dashboard/handler.js';
import { throttle } from '../../serve/http/dashboard/throttle.js';

export const visitorHandlers = {
  'GET /app/front': async ({ period }, { live }) => live.front(period),

  async 'GET /app/check'({ name }, visit) {
    if (!visit.account?.operator) await throttle(visit, 'checks');
    return visit.live.domain(readDomain(name, 'That'));
  },

  async 'POST /app/appeals'({ domain, message, contact = '' }, visit) {
    await throttle(visit, 'appeals');
    const appeal = {
      domain: readDomain(domain, 'That'),
      message: withoutControls(message),
      contact: withoutControls(contact),
    };
    return { token: await fileAppeal(visit.ledger.store, appeal, visit.clock()) };
  },

  async 'POST /app/appeals/status'({ token }, { ledger }) {
    const appeal = await appealWith(ledger.store, token);
    if (!appeal) throw new Refusal(404, 'There is no such appeal; check that the link was copied whole');
    return appealRecord(appeal);
  },
} satisfies Partial<Handlers>;
