import { AUDIENCES, isFor, perAudience } from '../../core/audience.js';
import { contextOf, readBasis } from '../../core/basis.js';
import { Campaigns, campaignIdOf } from '../../core/campaigns/campaigns.js';
import { Missing } from '../../core/failure.js';
import { usableDomain } from '../../core/normalise.js';
import { excerpt, printable, words } from '../../core/text.js';
import { DAY, isoTime } from '../../core/time.js';
import { unlistedHints } from '../../ingest/campaigns/hints.js';
import { learnCampaigns } from '../../ingest/campaigns/learn.js';
import { threatsAtSameAddress } from '../../publish/related.js';
import { countHints, hintsAmong, waitingHints } from '../../store/campaign-hints.js';
import {
  deleteCampaigns,
  dismissedCampaigns,
  findCampaign,
  readCampaigns,
  undismissCampaign,
} from '../../store/campaigns.js';
import { bumpVersion } from '../../store/state.js';
import type { Session } from '../../store/store.js';
import type { CampaignRow, DismissedCampaign } from '../../store/tables/campaigns.js';
import { activeThreats } from '../../store/threats.js';
import { listHints } from '../review.js';
import { type Handlers, idBefore, PAGE_SIZE } from './handler.js';

const MOST_MATCHES = 1000;
const MOST_RELATED = 50;

function idOf(given: string): string {
  return given.startsWith('cmp_') ? printable(given) : campaignIdOf(given);
}

/** Finds a campaign among the internal audience's campaigns, and failing that among the public ones. */
async function existingCampaign(session: Session, given: string): Promise<CampaignRow> {
  const row =
    (await findCampaign(session, 'internal', idOf(given))) ?? (await findCampaign(session, 'public', idOf(given)));
  if (row) return row;
  throw new Missing(`There is no campaign ${excerpt(given)}; "reefbell campaigns list" shows them.`);
}

/** Returns each campaign once. A campaign that both audiences have is labelled as public. */
async function campaignRecords(session: Session) {
  const [campaigns, waiting] = [await readCampaigns(session), await countHints(session)];
  const shared = new Set(campaigns.public.all.map(({ id }) => id));
  const byId = new Map([...campaigns.public.all, ...campaigns.internal.all].map((campaign) => [campaign.id, campaign]));
  return [...byId.values()].map((campaign) => ({
    ...campaign,
    audience: shared.has(campaign.id) ? ('public' as const) : ('internal' as const),
    waiting: waiting.get(campaign.id) ?? 0,
  }));
}

function growthOf({ days, size }: CampaignRow): { day: string; added: number; size: number }[] {
  const counts: [day: number, added: number][] = JSON.parse(days);
  let total = counts.reduce((earlier, [, added]) => earlier - added, size);
  return counts.map(([day, added]) => {
    total += added;
    return { day: isoTime(day * DAY).slice(0, 10), added, size: total };
  });
}

function dismissedRecord({ id, pattern, dismissedAt }: DismissedCampaign) {
  return { id, pattern, dismissed_at: isoTime(dismissedAt) };
}

export const campaignHandlers = {
  async 'campaigns list'({ q = '', after, limit = PAGE_SIZE }, { ingest: { store } }) {
    const start = after ? idBefore(after) : 0;
    const records = (await campaignRecords(store))
      .filter(({ pattern }) => pattern.includes(q.trim().toLowerCase()))
      .sort((a, b) => b.waiting - a.waiting || b.size - a.size || (a.pattern < b.pattern ? -1 : 1));
    const more = records.length > start + limit;
    return { data: records.slice(start, start + limit), next: more ? `${start + limit}` : null, more };
  },

  async 'campaigns show'(input, { ingest: { store, clock, transactions } }) {
    const row = await existingCampaign(store, input.id);
    const { id, pattern, type, size } = row;
    const examples = words(row.examples);
    const own = new Campaigns([row]);
    const threats = (await activeThreats(store, examples)).filter(({ audiences }) => isFor(audiences, 'internal'));
    const neighbours = await threatsAtSameAddress(store, 'internal', examples, await transactions.policy(), clock());
    const hints = await unlistedHints(store, { dismissed: false, campaignId: id }, MOST_MATCHES);
    return {
      ...{ id, pattern, type, size, examples, days: growthOf(row) },
      audience: (await findCampaign(store, 'public', id)) ? 'public' : 'internal',
      waiting: hints.length < MOST_MATCHES ? hints.length : ((await countHints(store)).get(id) ?? 0),
      families: contextOf(threats.flatMap(({ basis }) => readBasis(basis))).families,
      related: neighbours
        .filter(({ threat }) => !own.find(threat.value))
        .slice(0, MOST_RELATED)
        .map(({ threat, because }) => ({ domain: threat.value, type: threat.type, because })),
      matches: hints.map(({ domain, since }) => ({ domain, since: isoTime(since) })),
    };
  },

  'campaigns confirm': (input, { ingest, note }) =>
    ingest.transactions.run(async (transaction) => {
      const { session } = transaction;
      const { id } = await existingCampaign(session, input.id);
      const hints = input.domains
        ? (await hintsAmong(session, input.domains.map(usableDomain))).filter(({ campaignId }) => campaignId === id)
        : await waitingHints(session, { dismissed: false, campaignId: id }, MOST_MATCHES);
      const domains = await listHints(transaction, hints);
      note(...domains);
      return { id, domains, more: (await waitingHints(session, { dismissed: false, campaignId: id }, 1)).length > 0 };
    }),

  'campaigns dismiss': (input, { write, note }) =>
    write(async (session, now) => {
      const { id, pattern } = await existingCampaign(session, input.id);
      const dismissed = { id, pattern, dismissedAt: now };
      await session.upsert('dismissedCampaigns', [dismissed]);
      for (const audience of AUDIENCES) await deleteCampaigns(session, audience, [id]);
      await bumpVersion(session, 'relearnVersion');
      note(`${pattern} (${id})`);
      return dismissedRecord(dismissed);
    }),

  'campaigns dismissed': async (_input, { ingest }) => (await dismissedCampaigns(ingest.store)).map(dismissedRecord),

  async 'campaigns restore'(input, { ingest, oversight, write, note }) {
    const restored = await write(async (session) => {
      const row = await undismissCampaign(session, idOf(input.id));
      if (!row)
        throw new Missing(`${excerpt(input.id)} is not dismissed; "reefbell campaigns dismissed" shows what is.`);
      await bumpVersion(session, 'relearnVersion');
      note(`${row.pattern} (${row.id})`);
      return { id: row.id, pattern: row.pattern };
    });
    await learnCampaigns(ingest, 'if due', oversight);
    return restored;
  },

  async 'campaigns learn'(_input, { ingest, oversight, note }) {
    note('both audiences');
    await learnCampaigns(ingest, 'now', oversight);
    const campaigns = await readCampaigns(ingest.store);
    return perAudience((audience) => campaigns[audience].all.length);
  },
} satisfies Partial<Handlers>;
