import { type Audience, isFor } from '../../core/audience.js';
import type { Campaign } from '../../core/campaigns/campaigns.js';
import { distinct } from '../../core/collections.js';
import { lineageOf } from '../../core/domain.js';
import { pages } from '../../core/pages.js';
import type { HintFilter, NamedHint } from '../../store/campaign-hints.js';
import { deleteHints, hintsAfter, saveHints, waitingHints } from '../../store/campaign-hints.js';
import { readCampaigns } from '../../store/campaigns.js';
import { candidatesAfter, candidatesNamed } from '../../store/candidates.js';
import { guardFor } from '../../store/guard-rules.js';
import type { Session } from '../../store/store.js';
import type { CampaignHint } from '../../store/tables/campaigns.js';
import { activeThreats } from '../../store/threats.js';
import { unlistedAmong, weakNamesAfter } from '../../store/unlisted.js';
import type { Ingest } from '../ingest.js';
import { JOB_BATCH_SIZE } from '../transaction.js';

/** Returns the given names that are listed for an audience, or have a parent domain that is. */
export async function listedAmong(
  session: Session,
  names: readonly string[],
  audience: Audience,
): Promise<Set<string>> {
  const threats = await activeThreats(session, distinct(names.flatMap(lineageOf)));
  const listed = new Set(threats.flatMap(({ value, audiences }) => (isFor(audiences, audience) ? value : [])));
  return new Set(names.filter((name) => lineageOf(name).some((own) => listed.has(own))));
}

/** Maps each name that fits a campaign to that campaign, unless the guard protects or the operator allows the name. */
export async function campaignsOfNames(
  session: Session,
  names: readonly string[],
  audience: Audience,
): Promise<Map<string, Campaign>> {
  const campaigns = (await readCampaigns(session))[audience];
  const fitting = names.flatMap((name): [string, Campaign][] => {
    const campaign = campaigns.find(name);
    return campaign ? [[name, campaign]] : [];
  });
  const guard = await guardFor(
    session,
    fitting.map(([name]) => name),
  );
  return new Map(fitting.filter(([name]) => !guard.check(name)));
}

/** Returns a campaign hint, which is an entry for the review queue, for each unlisted name that fits a campaign. */
export async function hintsFor(
  session: Session,
  seen: readonly Pick<CampaignHint, 'domain' | 'since'>[],
): Promise<CampaignHint[]> {
  const campaigns = await campaignsOfNames(
    session,
    seen.map(({ domain }) => domain),
    'internal',
  );
  const listed = await listedAmong(session, [...campaigns.keys()], 'internal');
  return seen.flatMap(({ domain, since }) => {
    const campaignId = campaigns.get(domain)?.id;
    return campaignId && !listed.has(domain) ? { domain, campaignId, since, dismissed: 0 } : [];
  });
}

/** Matches the stored candidates and the weak reports against the campaigns as they are now. */
export async function refreshHints({ store }: Ingest, signal?: AbortSignal): Promise<void> {
  async function add(seen: Pick<CampaignHint, 'domain' | 'since'>[]): Promise<void> {
    const hints = await hintsFor(store, seen);
    if (hints.length > 0) await store.write((session) => saveHints(session, hints));
  }
  for await (const page of pages(
    (last?: { domain: string; firstSeen: number }) => candidatesAfter(store, last?.domain ?? '', JOB_BATCH_SIZE),
    signal,
  ))
    await add(page.map(({ domain, firstSeen }) => ({ domain, since: firstSeen })));
  for await (const page of pages(
    (last?: { value: string; since: number }) => weakNamesAfter(store, last?.value ?? '', JOB_BATCH_SIZE),
    signal,
  ))
    await add(page.map(({ value, since }) => ({ domain: value, since })));

  for await (const page of pages(
    (last?: CampaignHint) => hintsAfter(store, last?.domain ?? '', JOB_BATCH_SIZE),
    signal,
  )) {
    const names = page.map(({ domain }) => domain);
    const stored = new Set([
      ...(await candidatesNamed(store, names)).map(({ domain }) => domain),
      ...(await unlistedAmong(store, names)).map(({ value }) => value),
    ]);
    const waiting = new Set((await hintsFor(store, page)).map(({ domain }) => domain));
    // A dismissal is kept for as long as the name is stored, in case its campaign comes back.
    const spent = page.flatMap(({ domain, dismissed }) =>
      stored.has(domain) && (dismissed || waiting.has(domain)) ? [] : domain,
    );
    if (spent.length > 0) await store.write((session) => deleteHints(session, spent));
  }
}

/**
 * Returns the campaign hints that wait for review. It leaves out names that have been listed, protected or allowed
 * since the campaigns were last learned.
 */
export async function unlistedHints(session: Session, filter: HintFilter, limit: number): Promise<NamedHint[]> {
  const found: NamedHint[] = [];
  for (let { after } = filter; found.length < limit; ) {
    const page = await waitingHints(session, { ...filter, after }, limit);
    const current = new Set((await hintsFor(session, page)).map(({ domain }) => domain));
    found.push(...page.filter(({ domain }) => current.has(domain)));
    const last = page[limit - 1];
    if (!last) break;
    after = { since: last.since, value: last.domain };
  }
  return found.slice(0, limit);
}
