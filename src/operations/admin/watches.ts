import { Failure, Forbidden, Missing } from '../../core/failure.js';
import { usableValues } from '../../core/kinds/index.js';
import { usableDomain } from '../../core/normalise.js';
import { PLAN_WATCHES } from '../../core/plans.js';
import { audienceOf } from '../../core/principal.js';
import { excerpt, plural } from '../../core/text.js';
import { DAY, floorTo, isoTime } from '../../core/time.js';
import { MOST_CANDIDATES_A_DAY } from '../../ingest/candidates.js';
import { watchOwnerOf } from '../../ingest/watches/owners.js';
import { scanForWatches } from '../../ingest/watches/scan.js';
import { accountById } from '../../store/accounts.js';
import { OPERATOR } from '../../store/alerts.js';
import { planUseOf } from '../../store/holdings.js';
import type { Session } from '../../store/store.js';
import { matchesNamed } from '../../store/watch-matches.js';
import type { WatchOwner } from '../../store/watches.js';
import { deleteOwnName, OPERATORS_WATCHES, ownNamesOf, watchesWith } from '../../store/watches.js';
import { takedownFor } from '../takedown.js';
import { beginWatch, endWatch, MOST_WATCHED, protectWatched, refuseAnotherAlike } from '../watch.js';
import { matchRecord, pageOfMatches, shownAmong } from '../watch-matches.js';
import type { Handlers, OperationContext } from './handler.js';
import { targetAccount } from './owner.js';

const MATCHES_ON_A_PAGE = 100;
const MOST_OWN_NAMES = 5000;

/**
 * Finds whose watches an operation acts on. All operators' accounts share one set of watches, which belongs to the
 * service.
 */
async function watcherFor(session: Session, context: OperationContext): Promise<WatchOwner> {
  const account = context.permit.ownerId === null ? undefined : await targetAccount(session, context);
  return account && !account.operator ? { owner: account.id, audience: audienceOf(account) } : OPERATORS_WATCHES;
}

/** An account whose plan has ended can still see and remove its watches, but gets no matches. */
async function paidWatcherFor(session: Session, context: OperationContext): Promise<WatchOwner> {
  const watcher = await watchOwnerOf(session, (await watcherFor(session, context)).owner);
  if (watcher) return watcher;
  throw new Forbidden('Watches need the Pro or Enterprise plan, on an account that is not suspended.');
}

function refuseUnlessAdmin({ owner }: WatchOwner, { permit }: OperationContext): void {
  if (owner === OPERATOR && !permit.isAdmin)
    throw new Forbidden(
      "An operator's watch protects its domain from being listed, so change it in the console or with an admin key.",
    );
}

async function refusePastLimit(
  session: Session,
  { owner }: WatchOwner,
  { permit }: OperationContext,
  now: number,
): Promise<void> {
  if ((await watchesWith(session, { owner })).length >= MOST_WATCHED)
    throw new Failure(`At most ${MOST_WATCHED} domains can be watched; remove one first.`);
  const account = permit.isAdmin ? undefined : await accountById(session, owner);
  if (account && (await planUseOf(session, account, now)).watches >= PLAN_WATCHES[account.plan])
    throw new Failure(
      `Your plan has ${plural(PLAN_WATCHES[account.plan], 'watch', 'watches')}; remove one, or upgrade.`,
    );
}

function subjectFor({ owner }: WatchOwner, domain: string): string {
  return owner === OPERATOR ? domain : `${domain} for ${owner}`;
}

function idIn(after: string): number {
  if (/^m\d{1,16}$/.test(after)) return Number(after.slice(1));
  throw new Failure('after must be the "next" of an earlier page.');
}

export const watchHandlers = {
  async 'watch list'(_input, context) {
    const { store, clock } = context.ingest;
    const { owner } = await watcherFor(store, context);
    return (await watchesWith(store, { owner })).map(({ domain, createdAt, day, dayCount }) => ({
      domain,
      created_at: isoTime(createdAt),
      skipped_today: day === floorTo(clock(), DAY) ? Math.max(0, dayCount - MOST_CANDIDATES_A_DAY) : 0,
    }));
  },

  async 'watch add'(input, context) {
    const { ingest, oversight } = context;
    const domain = usableDomain(input.domain);
    const watcher = await context.write(async (session, now) => {
      const found = await paidWatcherFor(session, context);
      refuseUnlessAdmin(found, context);
      if ((await watchesWith(session, { owner: found.owner, domains: [domain] })).length === 0) {
        await refusePastLimit(session, found, context, now);
        await refuseAnotherAlike(session, found.owner, domain);
        await beginWatch(session, { owner: found.owner, domain }, now);
      }
      context.note(subjectFor(found, domain));
      return found;
    });
    const retracted = watcher.owner === OPERATOR ? await protectWatched(ingest, domain, oversight) : [];
    await scanForWatches(ingest, oversight);
    const newest = { from: Number.MAX_SAFE_INTEGER, isNewestFirst: true, watched: domain };
    const { matches, more } = await pageOfMatches(ingest.store, watcher, newest, MATCHES_ON_A_PAGE);
    return { domain, retracted, matches: matches.map((match) => matchRecord(watcher, match)), more };
  },

  async 'watch remove'(input, context) {
    const domain = usableDomain(input.domain);
    const watcher = await watcherFor(context.ingest.store, context);
    refuseUnlessAdmin(watcher, context);
    context.note(subjectFor(watcher, domain));
    await endWatch(context.ingest, { owner: watcher.owner, domain }, context.oversight);
    return { domain };
  },

  async 'watch matches'({ watched, newest, after, limit = MATCHES_ON_A_PAGE }, context) {
    const { store } = context.ingest;
    const watcher = await paidWatcherFor(store, context);
    const from = after ? idIn(after) : newest ? Number.MAX_SAFE_INTEGER : 0;
    const filter = { from, isNewestFirst: newest, watched: watched && usableDomain(watched) };
    const { matches, upTo, more } = await pageOfMatches(store, watcher, filter, limit);
    return { data: matches.map((match) => matchRecord(watcher, match)), next: `m${upTo}`, more };
  },

  async 'watch evidence'(input, context) {
    const { store } = context.ingest;
    const watcher = await paidWatcherFor(store, context);
    // For a URL, look for a match of the URL itself first, and then for a match of its host.
    for (const name of usableValues(input.name)) {
      const stored = (await matchesNamed(store, [name])).filter(({ owner }) => owner === watcher.owner);
      const [first, ...others] = await shownAmong(store, watcher, stored);
      if (first) return takedownFor(context.ingest, watcher, [first, ...others]);
    }
    throw new Missing(`${excerpt(input.name)} is not among your matches; "reefbell watch matches" shows them.`);
  },

  async 'watch owned'(_input, context) {
    const { store } = context.ingest;
    return (await ownNamesOf(store, (await watcherFor(store, context)).owner)).map((domain) => ({ domain }));
  },

  'watch own': (input, context) =>
    context.write(async (session) => {
      const domain = usableDomain(input.domain);
      const watcher = await paidWatcherFor(session, context);
      if ((await ownNamesOf(session, watcher.owner)).length >= MOST_OWN_NAMES)
        throw new Failure(
          `At most ${plural(MOST_OWN_NAMES, 'name')} can be marked as your own; take back a mark first.`,
        );
      await session.upsert('ownNames', [{ owner: watcher.owner, domain }]);
      context.note(subjectFor(watcher, domain));
      return { domain };
    }),

  'watch disown': (input, context) =>
    context.write(async (session) => {
      const domain = usableDomain(input.domain);
      const watcher = await watcherFor(session, context);
      if (!(await deleteOwnName(session, { owner: watcher.owner, domain })))
        throw new Missing(`${domain} is not marked as your own; "reefbell watch owned" shows the names that are.`);
      context.note(subjectFor(watcher, domain));
      return { domain };
    }),
} satisfies Partial<Handlers>;
