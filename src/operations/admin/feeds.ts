import type { OperationInput } from '../../contract/admin/index.js';
import { Failure } from '../../core/failure.js';
import { PROTECTION_KINDS } from '../../core/guard.js';
import { excerpt } from '../../core/text.js';
import { HOUR, MINUTE, SECOND } from '../../core/time.js';
import type { Applied } from '../../feeds/apply.js';
import { catalogueFeed } from '../../feeds/catalogue.js';
import { changeFeed } from '../../feeds/change.js';
import type { Pulled } from '../../feeds/pull.js';
import { withHiddenParts } from '../../feeds/shown-url.js';
import { catalogueRecords, feedRecords } from '../../feeds/status.js';
import {
  chooseFromCatalogue,
  existingFeed,
  ownFeed,
  type Subscription,
  subscribe,
  subscriptionTo,
  TermsNeeded,
  unsubscribe,
} from '../../feeds/subscriptions.js';
import { isEncoding } from '../../formats/input/decode.js';
import { summaryRecord } from '../../ingest/summary.js';
import { durationOf, type Handlers, refuseInDemo } from './handler.js';

const USUAL_TIMEOUT: number = 5 * MINUTE;

/**
 * Returns the feed's request header: undefined if none was given, and null to remove the header. The error doesn't
 * repeat the header, because it may contain a key.
 */
function headerOf({ header, key }: { header?: string; key?: string }): string | null | undefined {
  const given = key === undefined ? header : `Auth-Key: ${key.trim()}`;
  if (given === undefined || /^[\w-]+: ?[!-~][ -~]*$/.test(given)) return given;
  if (given === '') return null;
  throw new Failure('The header is not valid; write it as "Name: value", in ASCII and on one line.');
}

function settingsIn(input: Omit<OperationInput<'feeds set'>, 'name'>) {
  const { type, audience, encoding, column, confidence, copies, interval, recent_only, ignore_tlp } = input;
  if (encoding && !isEncoding(encoding))
    throw new Failure(`There is no encoding "${excerpt(encoding)}"; give a name such as windows-1251.`);
  return {
    ...{ type, audience, encoding, column, confidence, copies, ignoreTlp: ignore_tlp, header: headerOf(input) },
    interval: interval ? durationOf(interval, 'The interval', SECOND) : undefined,
    maxAge: input.max_age === undefined ? undefined : durationOf(input.max_age, 'The age limit', 0),
    recentOnly: recent_only === undefined ? undefined : recent_only ? (1 as const) : (0 as const),
  };
}

function requireTerms(
  feeds: readonly Pick<Subscription, 'name' | 'restricted' | 'entry'>[],
  isAccepted?: boolean,
): void {
  const restricted = feeds.filter((feed) => feed.restricted);
  if (restricted.length > 0 && !isAccepted) throw new TermsNeeded(restricted);
}

function pullRecord(name: string, { summary, entries, changed, dropped }: Applied) {
  return { name, published: 0, internal: 0, ...(summary && summaryRecord(summary)), entries, changed, dropped };
}

export const feedHandlers = {
  'feeds catalogue': async () => catalogueRecords(),
  'feeds list': (_input, { ingest, isCommand }) => feedRecords(ingest, { exact: isCommand }),

  async 'feeds enable'({ name, pull, accept_terms, ...secrets }, context) {
    const { ingest, note, oversight, catalogueMirror, feedTimeout: timeout = USUAL_TIMEOUT } = context;
    refuseInDemo(context);
    const header = headerOf(secrets) ?? null;
    if (header && !catalogueFeed(name)) throw new Failure('A header belongs to one feed; name that feed.');
    const chosen = chooseFromCatalogue(name).map((entry) => ({ ...subscriptionTo(entry, catalogueMirror), header }));
    requireTerms(chosen, accept_terms);
    note(name);
    await subscribe(ingest, chosen, { delay: pull ? MINUTE : 0 });
    const pulls: Pulled[] = [];
    if (pull) {
      const onProgress = (): void => oversight.onProgress?.('Pulling feeds', pulls.length, chosen.length);
      const { pullFeeds } = await import('../../feeds/pull.js');
      await pullFeeds(ingest, chosen, { ...oversight, timeout, onProgress }, (pulled) => pulls.push(pulled));
    }
    return {
      enabled: chosen.map((feed) => feed.name),
      pulls: pulls.map((pulled) => ('error' in pulled ? pulled : pullRecord(pulled.name, pulled))),
    };
  },

  async 'feeds add'({ name, url, protects, label = null, candidates, ...input }, context) {
    refuseInDemo(context);
    const own = ownFeed(name, url);
    if (candidates && (protects || label || input.type))
      throw new Failure(
        'A feed of candidates lists and protects nothing, so it takes no type, label or kind of protection.',
      );
    const { mayBeCertificateLog } = await import('../../feeds/following/certificate-log.js');
    const usualInterval = candidates && mayBeCertificateLog(new URL(url)) ? MINUTE : HOUR;
    const { type = null, interval = usualInterval, header = null, recentOnly = 0, ...settings } = settingsIn(input);
    const restricted = Boolean(input.restricted) || own.restricted;
    const feed: Subscription = {
      ...own,
      ...settings,
      type,
      interval,
      header,
      recentOnly,
      restricted,
      protects: candidates ? 'candidates' : label ? 'address' : protects ? PROTECTION_KINDS[protects] : null,
      label,
    };
    requireTerms([feed], input.accept_terms);
    context.note(name);
    await subscribe(context.ingest, [feed]);
    return { name };
  },

  async 'feeds set'({ name, url, ...input }, { ingest, oversight, note }) {
    const before = await existingFeed(ingest.store, name);
    const moved = url === undefined ? undefined : ownFeed(name, withHiddenParts(url, before.url));
    const restricted = Boolean(input.restricted || moved?.restricted);
    requireTerms([{ name, restricted: restricted && !before.restricted }], input.accept_terms);
    const fields = Object.entries({ url, ...input }).flatMap(([field, value]) => (value === undefined ? [] : field));
    if (fields.length === 0)
      throw new Failure('Nothing to change was given; give a setting such as the address or the interval.');
    // The audit log gets only the names of the changed fields, because a URL or a header may contain a key.
    note(`${name}: ${fields.join(', ')}`);
    await changeFeed(
      ingest,
      name,
      {
        ...settingsIn(input),
        ...(input.usual_confidence && { confidence: null }),
        url: moved?.url ?? undefined,
        restricted,
      },
      oversight,
    );
    return (
      (await feedRecords(ingest)).filter((feed) => feed.name === name)[0] ??
      Promise.reject(new Failure('It was removed meanwhile.'))
    );
  },

  async 'feeds pull'({ name, force }, { ingest, oversight, note, feedTimeout: timeout = USUAL_TIMEOUT }) {
    await existingFeed(ingest.store, name);
    const { pullFeed } = await import('../../feeds/pull.js');
    note(force ? `${name}, forced` : name);
    const applied = await pullFeed(ingest, name, { ...oversight, force, timeout }).catch((error: unknown) => {
      throw error instanceof Failure
        ? new Failure(`The feed ${excerpt(name)} was not updated. ${error.message}`)
        : error;
    });
    return pullRecord(name, applied);
  },

  async 'feeds remove'({ name }, { ingest, oversight, note }) {
    note(name);
    return { name, ...(await unsubscribe(ingest, name, oversight)) };
  },
} satisfies Partial<Handlers>;
