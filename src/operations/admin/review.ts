import { appealRecord } from '../../access/appeals.js';
import type { ReviewCause } from '../../contract/review.js';
import { distinct } from '../../core/collections.js';
import type { Evidence } from '../../core/evidence.js';
import { Failure } from '../../core/failure.js';
import { canBeReleased } from '../../core/hold.js';
import { describeHold, whatWouldList } from '../../core/hold-words.js';
import { coversOf, usableValue } from '../../core/kinds/index.js';
import { KIND_NAMES } from '../../core/kinds/names.js';
import { type Witnesses, witnessAmong } from '../../core/review.js';
import { excerpt, withoutControls, words } from '../../core/text.js';
import { isoTime } from '../../core/time.js';
import { unlistedHints } from '../../ingest/campaigns/hints.js';
import { tracesOf } from '../../ingest/watches/traces.js';
import { searchText } from '../../publish/search.js';
import { openAppeals } from '../../store/appeals.js';
import { askedAmong } from '../../store/asked-names.js';
import type { NamedHint } from '../../store/campaign-hints.js';
import { hintsAmong } from '../../store/campaign-hints.js';
import { subjectsNamed } from '../../store/evidence.js';
import { rulesOfKind } from '../../store/guard-rules.js';
import { allSources, sourcesById, witnessesAmong } from '../../store/sources.js';
import type { Session } from '../../store/store.js';
import type { Unlisted } from '../../store/tables/threats.js';
import { activeThreats } from '../../store/threats.js';
import {
  newestHeld,
  type ReviewFilter,
  setDismissed,
  URGENCY,
  unlistedAmong,
  unlistedForReview,
  wasListed,
} from '../../store/unlisted.js';
import { endRelease, release } from '../allow.js';
import { type Doubted, doubtedNames } from '../doubts.js';
import { decideAppeal, listAfterReview, listHints } from '../review.js';
import { existingSource } from '../sources.js';
import { type Handlers, kindsIn, type OperationContext, PAGE_SIZE, pageFrom } from './handler.js';

const APPEALS_SHOWN = 200;

function placeIn(after: string | undefined): ReviewFilter['after'] {
  const [, urgency, since, domain] = /^(\d)_(\d{1,15})_(\S+)$/.exec(after ?? '') ?? [];
  if (after && !domain) throw new Failure('after must be the "next" of an earlier page.');
  return domain ? { urgency: Number(urgency), since: Number(since), value: domain } : undefined;
}

function waitingRecord(name: Unlisted, evidence: readonly Evidence[], nameOf: (item: Evidence) => string) {
  const { value: domain, type, score, reason, rank } = name;
  const told = evidence.find((item) => item.reason) ?? evidence[0];
  const hold = reason === 'weak' ? undefined : { ...name, reason };
  const before = wasListed(name) ? 'was listed, and is now held: ' : '';
  return {
    ...{ kind: name.kind, domain, type, score, reason, rank: rank || null },
    why: hold
      ? before + describeHold(domain, hold)
      : `${told ? nameOf(told) : ''}: ${told?.reason ?? 'too weak to list alone'}`,
    would_list: hold ? whatWouldList(hold) : 'stronger evidence, or your word',
    sources: distinct(evidence.map(nameOf)),
    since: isoTime(name.since),
  };
}

function causeOf({ urgency }: Unlisted, evidence: readonly Evidence[], witnesses: Witnesses): ReviewCause | undefined {
  return urgency >= URGENCY.needsReview ? (witnessAmong(evidence, witnesses) ?? 'disagreement') : undefined;
}

function doubtedRecord({ domain, why, since, threat }: Doubted, sources: string[]) {
  return {
    ...{
      kind: threat.kind,
      domain,
      type: threat.type,
      score: threat.confidence,
      reason: 'doubted',
      rank: null,
      sources,
    },
    why: `may be a false positive: ${why}`,
    would_list: `nothing: ${threat.value} is listed, and stays so unless you allow it`,
    since: isoTime(since),
  };
}

function hintRecord({ domain, type, pattern, since }: NamedHint, sources: string[]) {
  return {
    ...{ kind: 'domain' as const, domain, type, score: 0, reason: 'campaign', rank: null, sources },
    why: `fits the campaign ${pattern}`,
    would_list: 'a report, or your word',
    since: isoTime(since),
  };
}

/**
 * Returns the names that wait for review because they fit a campaign. The queue sorts them by date, together with the
 * names whose evidence is too weak to list.
 */
async function hintRows(session: Session, filter: ReviewFilter, isAlone: boolean, limit: number) {
  const { after, kinds, all, now } = filter;
  if (!kinds.includes('domain')) return [];
  const hints = await unlistedHints(
    session,
    {
      ...filter,
      isUnreported: !isAlone,
      askedAt: all ? undefined : now,
      after: after?.urgency === URGENCY.weak ? after : undefined,
    },
    limit,
  );
  const traces = await tracesOf(
    session,
    hints.map(({ domain }) => domain),
  );
  return hints.map((hint) => ({
    ...{ value: hint.domain, since: hint.since, urgency: URGENCY.weak },
    record: hintRecord(hint, distinct(traces.get(hint.domain)?.map(({ source }) => source.name) ?? [])),
  }));
}

function markDismissed(
  given: string[],
  dismissed: 0 | 1,
  { write, note }: OperationContext,
): Promise<{ domains: string[] }> {
  return write(async (session) => {
    const names = given.map(usableValue);
    const domains = distinct([
      ...(await setDismissed(session, 'doubts', names, dismissed)),
      ...(await setDismissed(session, 'unlisted', names, dismissed)),
      ...(await setDismissed(session, 'campaignHints', names, dismissed)),
    ]);
    note(...domains);
    return { domains };
  });
}

export const reviewHandlers = {
  'held list': async (input, context) =>
    (await newestHeld(context.ingest.store, kindsIn(input, context))).map((held) => {
      const { kind, value: domain, type, score, reason } = held;
      return {
        kind,
        domain,
        type,
        score,
        reason,
        why: describeHold(domain, held),
        rank: held.rank || null,
        would_list: whatWouldList(held),
        held_at: isoTime(held.since),
      };
    }),

  async 'held release'(input, { ingest, note }) {
    const domain = usableValue(input.domain);
    note(domain);
    return { domain, listed: await release(ingest, domain) };
  },

  async 'held releases'(_input, { ingest: { store } }) {
    const sources = await sourcesById(store);
    return (await rulesOfKind(store, 'release')).map(({ value, createdAt, note }) => ({
      domain: value,
      created_at: isoTime(createdAt),
      sources: words(note ?? '').flatMap((id) => sources.get(Number(id))?.name ?? []),
    }));
  },

  async 'held unrelease'(input, { ingest, note }) {
    const domain = usableValue(input.domain);
    note(domain);
    return { domain, retracted: await endRelease(ingest, domain) };
  },

  async 'review list'(
    { q, kind, reason, source, dismissed = false, all: wantsAll, after, limit = PAGE_SIZE },
    context,
  ) {
    const { store, clock } = context.ingest;
    // Someone who searches wants to find the name, whether or not it needs a decision.
    const [all, now] = [wantsAll ?? Boolean(q || reason || source || dismissed), clock()];
    const kinds = kindsIn({ kind }, context);
    const sourceId = source ? (await existingSource(store, source)).id : undefined;
    const [text, place] = [searchText(q, kinds), placeIn(after)];
    const isFurther = ({ since, domain }: Doubted): boolean =>
      !place ||
      (place.urgency === URGENCY.doubted && (since < place.since || (since === place.since && domain < place.value)));
    const doubted = ((reason ?? 'doubted') === 'doubted' ? await doubtedNames(store, dismissed) : []).filter(
      (name) => kinds.includes(name.threat.kind) && isFurther(name) && name.domain.includes(text),
    );
    const filter = { kinds, text, reason: undefined, sourceId, dismissed, all, now, after: place };
    const waiting =
      reason === 'doubted' || reason === 'campaign'
        ? []
        : await unlistedForReview(store, { ...filter, reason }, limit + 1);
    const hinted =
      (reason ?? 'campaign') === 'campaign' ? await hintRows(store, filter, reason !== undefined, limit + 1) : [];
    const names = [...doubted.map(({ threat }) => threat), ...waiting].map(({ value }) => value);
    const subjects = new Map(
      (await subjectsNamed(store, distinct(names))).map(({ name, evidence }) => [name, evidence]),
    );
    const sources = new Map((await allSources(store)).map(({ id, name }) => [id, name]));
    const nameOf = (item: Evidence): string => sources.get(item.sourceId) ?? '';
    const witnesses = await witnessesAmong(
      store,
      distinct([...subjects.values()].flat().map(({ sourceId }) => sourceId)),
    );
    const asked = await askedAmong(
      store,
      [...waiting, ...hinted].map(({ value }) => value),
      now,
    );
    const rows = [
      ...doubted.flatMap((name) => {
        const evidence = subjects.get(name.threat.value) ?? [];
        if (sourceId !== undefined && !evidence.some((item) => item.sourceId === sourceId)) return [];
        return [
          {
            ...name,
            value: name.domain,
            urgency: URGENCY.doubted,
            cause: 'disagreement' as const,
            record: doubtedRecord(name, distinct(evidence.map(nameOf))),
          },
        ];
      }),
      ...waiting.map((row) => {
        const evidence = subjects.get(row.value) ?? [];
        return { ...row, cause: causeOf(row, evidence, witnesses), record: waitingRecord(row, evidence, nameOf) };
      }),
      ...hinted.map((row) => ({ ...row, cause: undefined })),
    ].sort((a, b) => b.urgency - a.urgency || b.since - a.since || (a.value < b.value ? 1 : -1));
    const records = rows.map(({ record, cause, value }) => ({
      ...record,
      waits_because: cause ?? (asked.has(value) ? ('asked' as const) : null),
    }));
    return pageFrom(rows, limit, ({ urgency, since, value: domain }) => `${urgency}_${since}_${domain}`, records);
  },

  async 'review confirm'(input, { ingest, note }) {
    const given = distinct(input.domains.map(usableValue));
    return ingest.transactions.run(async (transaction) => {
      const { session } = transaction;
      // A doubted name is listed already but may be a false positive. Confirming it only dismisses the doubt.
      const doubted = new Set((await doubtedNames(session, false)).map(({ domain }) => domain));
      // Someone else may have listed, allowed or withdrawn a name meanwhile, which must not stop the others.
      const waiting = new Set((await unlistedAmong(session, given)).filter(canBeReleased).map(({ value }) => value));
      const hints = (await hintsAmong(session, given)).filter(
        ({ domain }) => !waiting.has(domain) && !doubted.has(domain),
      );
      const hinted = new Set(await listHints(transaction, hints));
      const domains = given.filter(
        (domain) => given.length === 1 || doubted.has(domain) || waiting.has(domain) || hinted.has(domain),
      );
      note(...domains);
      await setDismissed(session, 'doubts', domains, 1);
      for (const domain of domains)
        if (!doubted.has(domain) && !hinted.has(domain))
          await listAfterReview(transaction, domain, Boolean(input.protected) && given.length === 1);
      return { domains, skipped: given.filter((domain) => !domains.includes(domain)) };
    });
  },

  'review dismiss': ({ domains }, context) => markDismissed(domains, 1, context),
  'review restore': ({ domains }, context) => markDismissed(domains, 0, context),

  async 'appeals list'({ q }, { ingest: { store } }) {
    const appeals = await openAppeals(store, searchText(q, KIND_NAMES), APPEALS_SHOWN);
    const parentsOf = (domain: string): string[] => coversOf(domain).slice(1);
    const listed = new Set(
      (
        await activeThreats(
          store,
          appeals.flatMap(({ domain }) => parentsOf(domain)),
        )
      ).map(({ value }) => value),
    );
    return appeals.map((appeal) => ({
      ...appealRecord(appeal),
      parents: parentsOf(appeal.domain).filter((name) => listed.has(name)),
    }));
  },

  async 'appeals decide'({ id, status, answer = '' }, { ingest, oversight, note }) {
    const decision = { id: excerpt(id), status, answer: withoutControls(answer) };
    const appeal = await decideAppeal(ingest, decision, oversight, ({ domain }) => note(`${domain}: ${status}`));
    return appealRecord({ ...appeal, ...decision, decidedAt: ingest.clock() });
  },
} satisfies Partial<Handlers>;
