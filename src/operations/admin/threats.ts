import { auditRecord } from '../../access/audit.js';
import type { OperationInput, OperationOutput } from '../../contract/admin/index.js';
import { canonicalAddress } from '../../core/address.js';
import { isFor } from '../../core/audience.js';
import { contextOf, readBasis } from '../../core/basis.js';
import { Campaigns } from '../../core/campaigns/campaigns.js';
import { refang } from '../../core/defang.js';
import { Failure } from '../../core/failure.js';
import { describeHold, whatWouldList } from '../../core/hold-words.js';
import { KINDS, kindOf, usableValue, valuesIn } from '../../core/kinds/index.js';
import type { KindName } from '../../core/kinds/names.js';
import { areUsualKinds, perKind } from '../../core/kinds/names.js';
import { normalise, spelledHost } from '../../core/normalise.js';
import { giveWay } from '../../core/pages.js';
import { isStale } from '../../feeds/schedule.js';
import { campaignsOfNames } from '../../ingest/campaigns/hints.js';
import type { Ingest } from '../../ingest/ingest.js';
import { fits, searchText } from '../../publish/search.js';
import { PERIOD_LENGTHS } from '../../publish/stats.js';
import { storedReputation } from '../../publish/stored-address.js';
import { campaignRecord, recordFor, recordOfKind } from '../../publish/threat-record.js';
import { countOpenAppeals } from '../../store/appeals.js';
import { auditBetween, auditExtent } from '../../store/audit.js';
import { countAskedHints } from '../../store/campaign-hints.js';
import { readCampaigns } from '../../store/campaigns.js';
import { endChecklist } from '../../store/checklist.js';
import { evidenceOfSource } from '../../store/evidence.js';
import { allFeeds } from '../../store/feeds.js';
import { domainsAt } from '../../store/links.js';
import { countActive, readState } from '../../store/state.js';
import type { Session } from '../../store/store.js';
import { subjectIdsOf } from '../../store/subjects.js';
import type { AuditEntry } from '../../store/tables/access.js';
import type { Threat } from '../../store/tables/threats.js';
import { matchingThreats, type ThreatFilter, threatBefore } from '../../store/threat-search.js';
import { activeThreats, threatsById } from '../../store/threats.js';
import { countWaiting } from '../../store/unlisted.js';
import { openChecklist } from '../checklist.js';
import { approveContext } from '../context.js';
import { doubtedNames } from '../doubts.js';
import { evidenceRecords, explainValue, type Weighed } from '../explain.js';
import { sensorRecords } from '../sensors.js';
import { existingSource } from '../sources.js';
import { type Handlers, idBefore, kindsIn, PAGE_SIZE, pageFrom } from './handler.js';

/** A search looks through `STRIDE` ids, or reads `AT_ONCE` rows, before it lets other work run. */
const STRIDE = 10_000;
const AT_ONCE = 200;
/** If a source or an IP address has fewer names than this, the search looks those names up instead of scanning. */
const FEW = 3000;

async function filterFor(
  { store, clock }: Ingest,
  input: OperationInput<'threats'>,
  kinds: readonly KindName[],
): Promise<ThreatFilter> {
  const { q, source, ip, type, status = 'active', period, blocked = false, family, tag } = input;
  const address = ip && canonicalAddress(refang(ip.trim()));
  if (ip && !address) throw new Failure('ip must be one IPv4 or IPv6 address, such as 203.0.113.7.');
  const sourceId = source ? (await existingSource(store, source)).id : undefined;
  // Links connect only domains to an address, so this shortcut would miss URL and address threats.
  const domains = address && areUsualKinds(kinds) ? await domainsAt(store, address, FEW) : undefined;
  const evidence = sourceId ? await evidenceOfSource(store, sourceId, undefined, FEW) : undefined;
  const isFew = ((domains ?? evidence)?.length ?? FEW) < FEW;
  const known = domains ? await subjectIdsOf(store, domains) : evidence?.map(({ subjectId }) => subjectId);
  return {
    ...{ audience: 'internal', kinds, text: searchText(q, kinds), type, blocked, sourceId, address },
    status: status === 'any' ? undefined : status,
    since: period ? clock() - PERIOD_LENGTHS[period] : 0,
    hasContext: Boolean(family || tag),
    subjectIds: status === 'active' && isFew ? known : undefined,
  };
}

/**
 * Returns a test of whether a threat is also public. The threat's own row can't tell, because a name that both
 * audiences list may have a separate row, or even a separate threat, for each audience.
 */
async function publicAmong(session: Session, threats: readonly Threat[]): Promise<(threat: Threat) => boolean> {
  const twins = await threatsById(
    session,
    threats.map(({ id }) => id),
  );
  const active = await activeThreats(
    session,
    threats.map(({ value }) => value),
  );
  const keys = [...twins, ...active]
    .filter((row) => isFor(row.audiences, 'public'))
    .map(({ value: domain, status }) => `${domain} ${status}`);
  const known = new Set(keys);
  return ({ value: domain, status }) => known.has(`${domain} ${status}`);
}

function scored({ evidence, score, threshold }: Weighed) {
  return { score: score?.value ?? 0, threshold, evidence: evidenceRecords({ evidence }) };
}

type Explained = Omit<OperationOutput<'explain'>, 'input' | 'url'>;

async function explanationOf(ingest: Ingest, value: string): Promise<Explained> {
  const found = await explainValue(ingest, value);
  const kind = kindOf(value);
  const { hold, verdict, threat, context, addresses } = found;
  const blocking = verdict.outcome === 'held' ? verdict.hold : verdict.outcome === 'listed' ? undefined : hold;
  return {
    ...{
      kind: kind.name,
      value,
      domain: kind.nameOf(value),
      verdict: verdict.outcome,
      outcome: verdict.outcome,
      listed: threat !== undefined,
      audience: found.listedFor,
      context,
      addresses,
    },
    reason: verdict.outcome === 'held' ? describeHold(value, verdict.hold) : undefined,
    guard: hold ?? null,
    campaign:
      kind.name === 'domain'
        ? campaignRecord((await campaignsOfNames(ingest.store, [value], 'internal')).get(value))
        : null,
    guard_says: hold ? describeHold(value, hold) : null,
    rank: hold?.rank ?? null,
    would_list: blocking ? whatWouldList(blocking) : null,
    ...scored(found),
    threat: threat ? recordOfKind(threat) : null,
  };
}

/** Explains a domain, a range or an IP address. For a single address, the result also has its reputation. */
async function explanationOfHost(ingest: Ingest, input: string): Promise<Explained> {
  const policy = await ingest.transactions.policy();
  const values = valuesIn(spelledHost(input) ?? input);
  if (!Array.isArray(values) || !values[0]) {
    const reason = Array.isArray(values) ? undefined : values.reason;
    return { verdict: 'skipped', listed: false, reason, score: 0, threshold: policy.threshold, evidence: [] };
  }
  const explained = await explanationOf(ingest, values[0]);
  const address = canonicalAddress(values[0]);
  if (!address) return explained;
  const { ip, reputation, threat_count, last_seen, domains, network, labels } = await storedReputation(
    ingest.store,
    address,
    policy,
    ingest.clock(),
  );
  return { ...explained, ip, reputation, threat_count, last_seen, domains, network, labels, verdict: reputation };
}

export const threatHandlers = {
  async overview(input, context) {
    const { ingest } = context;
    const { store } = ingest;
    const kinds = kindsIn(input, context);
    const state = await readState(store);
    const [feeds, now] = [await allFeeds(store), ingest.clock()];
    const waiting = await countWaiting(store, kinds, now);
    const sensors = (await sensorRecords(ingest)).filter(({ status }) => status !== 'revoked');
    const approved = sensors.filter(({ status }) => status === 'approved');
    return {
      active: countActive(state, kinds, 'internal'),
      public_active: countActive(state, kinds, 'public'),
      by_kind: perKind((kind) => countActive(state, [kind], 'internal')),
      review: {
        appeals: await countOpenAppeals(store, ''),
        doubted: (await doubtedNames(store, false)).length,
        held: waiting.held,
        hints: waiting.weak + (kinds.includes('domain') ? await countAskedHints(store, now) : 0),
      },
      feeds: { all: feeds.length, failing: feeds.filter((feed) => isStale(feed, now) || feed.lastError).length },
      sensors: {
        all: sensors.length,
        pending: sensors.length - approved.length,
        unwell: approved.filter(({ health }) => health !== 'fine').length,
      },
      checklist: context.isDemo ? null : await openChecklist(store),
    };
  },

  'checklist hide': (_input, { write, note }) =>
    write(async (session) => {
      note('the checklist');
      await endChecklist(session);
      return { hidden: true };
    }),

  async threats(input, context) {
    const { ingest, oversight } = context;
    const kinds = kindsIn(input, context);
    const { store } = ingest;
    const { limit = PAGE_SIZE } = input;
    const filter = await filterFor(ingest, input, kinds);
    const { public: shared, internal } = await readCampaigns(store);
    const campaign = input.campaign ? new Campaigns([...internal.all, ...shared.all]).only(input.campaign) : undefined;
    if (campaign) filter.text ||= campaign.commonText;
    const stride = filter.subjectIds ? Number.MAX_SAFE_INTEGER : STRIDE;
    const found: Threat[] = [];
    let top = filter.subjectIds?.length === 0 ? undefined : await threatBefore(store, idBefore(input.after));
    while (top && top.listedAt >= filter.since && found.length <= limit) {
      const rows = await matchingThreats(store, filter, [top.id - stride, top.id], AT_ONCE);
      found.push(
        ...rows.filter(
          ({ basis, kind, value }) =>
            fits(contextOf(readBasis(basis)), input) && (!campaign || (kind === 'domain' && campaign.find(value))),
        ),
      );
      top = await threatBefore(store, rows[AT_ONCE - 1]?.id ?? top.id - stride);
      await giveWay(oversight.signal);
    }
    const shown = found.slice(0, limit);
    const isPublic = await publicAmong(store, shown);
    const records = shown.map((threat) => ({
      ...recordFor(input.kind || context.isCommand ? kinds : undefined)(threat),
      context: contextOf(readBasis(threat.basis)),
      audience: isPublic(threat) ? ('public' as const) : ('internal' as const),
    }));
    return pageFrom(found, limit, ({ id }) => `${id}`, records);
  },

  async explain({ subject: input }, { ingest }) {
    const url = KINDS.url.parse(input, normalise(input));
    return {
      input,
      ...(await explanationOfHost(ingest, input)),
      url: url ? await explanationOf(ingest, url) : undefined,
    };
  },

  async 'context approve'(input, { ingest, note }) {
    const domain = usableValue(input.domain);
    note(domain);
    await approveContext(ingest, domain);
    return { domain };
  },

  async log({ q = '', after, limit = PAGE_SIZE }, { ingest: { store }, oversight }) {
    const { first, last } = await auditExtent(store);
    const rows: AuditEntry[] = [];
    for (let end = Math.min(idBefore(after), last + 1); end > first && rows.length <= limit; end -= STRIDE) {
      rows.push(...(await auditBetween(store, [end - STRIDE, end], q.trim().toLowerCase(), limit + 1 - rows.length)));
      await giveWay(oversight.signal);
    }
    return pageFrom(rows, limit, ({ id }) => `${id}`, rows.map(auditRecord));
  },
} satisfies Partial<Handlers>;
