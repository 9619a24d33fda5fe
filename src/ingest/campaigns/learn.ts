import { AUDIENCES, type Audience, BOTH } from '../../core/audience.js';
import { campaignIdOf } from '../../core/campaigns/campaigns.js';
import { chooseCampaigns } from '../../core/campaigns/choose.js';
import { formatPattern, type NamePattern, parsePattern } from '../../core/campaigns/pattern.js';
import { PatternIndex } from '../../core/campaigns/pattern-index.js';
import { type Proposal, proposePatterns } from '../../core/campaigns/propose.js';
import { addTo, distinct } from '../../core/collections.js';
import { EXEMPTION_PARTS } from '../../core/exemptions.js';
import { kindOf } from '../../core/kinds/index.js';
import { builtInKnowledge } from '../../core/known/index.js';
import { giveWay } from '../../core/pages.js';
import type { Oversight } from '../../core/progress.js';
import { DAY, HOUR } from '../../core/time.js';
import { deleteCampaigns, dismissedCampaigns, dropCampaignsOf, replaceCampaigns } from '../../store/campaigns.js';
import { domainsRetractedAfter } from '../../store/changes.js';
import { pagesOfRules } from '../../store/exemptions.js';
import { rulesOfKind } from '../../store/guard-rules.js';
import { withLease } from '../../store/leases.js';
import { readState, updateState } from '../../store/state.js';
import type { Session } from '../../store/store.js';
import type { CampaignRow } from '../../store/tables/campaigns.js';
import type { State } from '../../store/tables/state.js';
import type { Ingest } from '../ingest.js';
import { guardSignature } from '../sweep.js';
import { refreshHints } from './hints.js';
import { type SampledListing, sampleListings } from './sample.js';

const EXAMPLES_KEPT = 20;
const DAYS_KEPT = 90;
/** Campaigns are learned again at once when the number of new changes exceeds this share of the last sample's size. */
const MANY: number = 1 / 200;

/** What the campaigns were last learned from. `head` is the learner's cursor in the change log. */
interface Learning {
  at: number;
  head: number;
  names: number;
  rules: string;
}

type Proposals = Proposal<SampledListing>[];

/** Returns a text that changes whenever the guard or the allows change, or something else asks for new learning. */
function rulesIn(state: State): string {
  return [guardSignature(state), state.allowsVersion, state.relearnVersion].join();
}

export function isLearningDue(state: State, now: number): boolean {
  if (!state.learning) return state.lastSubjectId > 0;
  const { at, head, names, rules }: Learning = JSON.parse(state.learning);
  const [age, changes] = [Math.abs(now - at), state.head - head];
  return age >= DAY || rules !== rulesIn(state) || changes > (age >= HOUR ? 0 : MANY * names);
}

/** Learns both audiences' campaigns from their recent listings, and replaces the stored campaigns with the result. */
export function learnCampaigns(ingest: Ingest, when: 'now' | 'if due', oversight: Oversight = {}): Promise<void> {
  const { store, clock } = ingest;
  const { signal, onProgress } = oversight;
  return withLease(store, 'campaigns', clock, signal, async () => {
    const [before, now] = [await readState(store), clock()];
    if (when === 'if due' && !isLearningDue(before, now)) return;
    onProgress?.('Learning campaigns', 0);
    const { proposals, names } = await proposalsOfBoth(store, now, signal);
    const vetoed = await vetoedAmong(store, distinct([...proposals.public, ...proposals.internal]));
    const rows = AUDIENCES.flatMap((audience) =>
      rowsFor(
        audience,
        proposals[audience].filter((own) => !vetoed.has(own)),
      ),
    );

    await store.write(async (session) => {
      await replaceCampaigns(session, rows);
      // Allows, retractions and dismissals may have been written while the patterns were being learned.
      const allowed = (await rulesOfKind(session, 'allow')).map(({ value }) => ({ value, audiences: BOTH }) as const);
      await dropCampaignsOf(session, [
        ...allowed.filter(({ value }) => kindOf(value).name === 'domain'),
        ...(await domainsRetractedAfter(session, before.head)),
      ]);
      const dismissed = (await dismissedCampaigns(session)).map(({ id }) => id);
      for (const audience of AUDIENCES)
        await deleteCampaigns(
          session,
          audience,
          rows.flatMap(({ id }) => (dismissed.includes(id) ? id : [])),
        );
    });
    await refreshHints(ingest, signal);
    const learning: Learning = { at: now, head: before.head, names, rules: rulesIn(before) };
    await store.write((session) => updateState(session, { learning: JSON.stringify(learning) }));
  });
}

async function proposalsOfBoth(
  session: Session,
  now: number,
  signal?: AbortSignal,
): Promise<{ proposals: Record<Audience, Proposals>; names: number }> {
  const dismissed = new PatternIndex(
    (await dismissedCampaigns(session)).map(({ pattern }) => ({ pattern: parsePattern(pattern) as NamePattern })),
  );
  // A dismissed campaign must not return with a slightly different pattern. So its names are left out of the sample,
  // and so is any new pattern whose fixed text contains, or is part of, the dismissed pattern's fixed text.
  const isLikeDismissed = ({ part, fixed }: NamePattern): boolean =>
    dismissed.items.some(
      ({ pattern }) => pattern.part === part && (pattern.fixed.includes(fixed) || fixed.includes(pattern.fixed)),
    );
  async function propose(listings: readonly SampledListing[]): Promise<Proposals> {
    await giveWay(signal);
    return proposePatterns(listings.filter(({ value }) => !dismissed.find(value))).filter(
      ({ pattern }) => !isLikeDismissed(pattern),
    );
  }

  const samples = {
    public: await sampleListings(session, 'public', now, signal),
    internal: await sampleListings(session, 'internal', now, signal),
  };
  const proposals: Record<Audience, Proposals> = { public: [], internal: [] };
  let names = 0;
  for (const [type, listings] of samples.internal) {
    const shared = samples.public.get(type) ?? [];
    const isSame =
      shared.length === listings.length &&
      shared.every(({ id, firstSeen }, at) => id === listings[at]?.id && firstSeen === listings[at].firstSeen);
    const own = await propose(listings);
    proposals.internal = proposals.internal.concat(own);
    proposals.public = proposals.public.concat(isSame ? own : await propose(shared));
    names += listings.length;
  }
  return { proposals, names };
}

/** Returns the proposed patterns that match a name that the guard protects or the operator has allowed. */
async function vetoedAmong(session: Session, proposals: Proposals): Promise<Set<Proposal<SampledListing>>> {
  const index = new PatternIndex(proposals);
  const { sites, embedded, sharedHosts } = builtInKnowledge();
  const vetoed = new Set([...sites, ...embedded, ...sharedHosts].flatMap((name) => index.findAll(name)));
  for (const part of proposals.length > 0 ? EXEMPTION_PARTS : []) {
    for await (const rules of pagesOfRules(session, part))
      for (const { kind, value } of rules)
        if ((kind === 'site' || kind === 'allow') && kindOf(value).name === 'domain')
          for (const proposal of index.findAll(value)) vetoed.add(proposal);
  }
  return vetoed;
}

function rowsFor(audience: Audience, proposals: Proposals): CampaignRow[] {
  const rows = new Map<string, CampaignRow>();
  for (const { pattern: shape, members } of chooseCampaigns(proposals)) {
    const pattern = formatPattern(shape);
    const listings = members.map(({ listed }) => listed).sort((a, b) => b.firstSeen - a.firstSeen || b.id - a.id);
    const days = new Map<number, number>();
    for (const { firstSeen } of listings) addTo(days, Math.floor(firstSeen / DAY));
    // Two threat types can give the same pattern, and then only the larger campaign is kept.
    if (rows.has(pattern)) continue;
    rows.set(pattern, {
      ...{ audience, id: campaignIdOf(pattern), pattern, type: listings[0]?.type ?? 'phishing', size: listings.length },
      days: JSON.stringify([...days].slice(0, DAYS_KEPT).reverse()),
      examples: listings
        .slice(0, EXAMPLES_KEPT)
        .map(({ value }) => value)
        .join(' '),
    });
  }
  return [...rows.values()];
}
