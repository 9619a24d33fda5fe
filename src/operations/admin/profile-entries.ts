import type { OperationInput, OperationOutput } from '../../contract/admin/index.js';
import { isFor } from '../../core/audience.js';
import { contextOf, readBasis } from '../../core/basis.js';
import type { Decision } from '../../core/decide.js';
import { decide } from '../../core/decide.js';
import { isWithin, lineageOf, parentOf } from '../../core/domain.js';
import { Failure, Missing } from '../../core/failure.js';
import { describeHold } from '../../core/hold-words.js';
import { LIST_FORMATS } from '../../core/list-formats.js';
import { spelledHost, usableDomain } from '../../core/normalise.js';
import { audienceOf } from '../../core/principal.js';
import { CHECK_NAME } from '../../core/test-names.js';
import { NEVER } from '../../core/time.js';
import { WRITERS } from '../../formats/writers/lists.js';
import { campaignsOfNames } from '../../ingest/campaigns/hints.js';
import { isShown } from '../../publish/scope.js';
import { threatRecord } from '../../publish/threat-record.js';
import { allowRequestsOf, deleteAllowRequests } from '../../store/activity.js';
import { doubtWidelyAllowed } from '../../store/doubts.js';
import { guardFor } from '../../store/guard-rules.js';
import { setAsideIfUncertain } from '../../store/lapsed.js';
import type { OwnedProfile } from '../../store/profiles.js';
import {
  ancestryOf,
  effectiveEntries,
  expiredEntries,
  findProfile,
  ownEntriesAt,
  rulesOf,
  takePlace,
  typesOf,
} from '../../store/profiles.js';
import { sourcesById } from '../../store/sources.js';
import type { Session, Store } from '../../store/store.js';
import type { ProfileEntry } from '../../store/tables/profiles.js';
import type { Threat } from '../../store/tables/threats.js';
import { activeThreats } from '../../store/threats.js';
import { existingProfile } from './find-profile.js';
import { durationOf, type Handlers, type OperationContext } from './handler.js';
import { entryRecord } from './profile-records.js';

const MOST_ENTRIES = 1000;
const EXPIRED_AT_ONCE = 200;

type Changed = OperationOutput<'profiles allow'>;

const CHECK_NAME_EXPLAINED: OperationOutput<'profiles explain'> = {
  domain: CHECK_NAME,
  blocked: true,
  blocked_www: null,
  why: 'This is the test name. Every profile blocks it, so that you can see whether a resolver follows the profile.',
  decided_by: null,
  threat: null,
  context: { families: [], tags: [], references: [] },
  entry: null,
  warning: null,
};

async function warningFor(session: Session, domain: string): Promise<string | null> {
  const hold = (await guardFor(session, [domain])).check(domain);
  if (!hold || hold.reason === 'allowed') return null;
  return `${domain} is ${describeHold(domain, hold)}. Blocking it, with its subdomains, may break things that people rely on.`;
}

async function decideStored(session: Session, profile: OwnedProfile, domain: string): Promise<Decision<Threat>> {
  const threats = (await activeThreats(session, lineageOf(domain))).filter((row) =>
    isFor(row.audiences, audienceOf(profile)),
  );
  return decide(await rulesOf(session, profile), domain, (name) => threats.find((threat) => threat.value === name));
}

/**
 * Explains a decision in words. `ancestor` names the parent profile that made the decision, and is undefined if the
 * profile made the decision itself.
 */
function reasonFor(decision: Decision<Threat>, ancestor: string | undefined): string {
  const listed = decision.listing && `${decision.listing.value} is listed as ${decision.listing.type}`;
  const who = ancestor === undefined ? 'this network' : `the parent profile "${ancestor}"`;
  const subject = who.replace(/^t/, 'T');
  if (decision.reason === 'own block')
    return `${subject} blocks ${decision.name}${ancestor === undefined ? ' itself' : ''}.`;
  if (decision.reason === 'own allow')
    return listed ? `${listed}, but ${who} allows ${decision.name}.` : `${subject} allows ${decision.name}.`;
  if (decision.reason === 'filtered')
    return `${listed}, but ${ancestor === undefined ? "this network's filter" : `the filter of ${who}`} leaves it out.`;
  return listed ? `${listed}.` : 'It is not listed.';
}

/**
 * If a parent of an allowed name stays blocked, returns a warning that names the list formats which ignore the allow.
 */
async function limitsOfAllow(session: Session, profile: OwnedProfile, domain: string): Promise<string | null> {
  const parent = await decideStored(session, profile, parentOf(domain) ?? '');
  if (parent.outcome !== 'blocked') return null;
  const formats = LIST_FORMATS.filter((format) => !WRITERS[format].exception).join(', ');
  return `${parent.name} stays blocked. These list formats can't state an exception, so the allow has no effect where they are used to block whole domains: ${formats}. Pi-hole needs the profile's allowlist too.`;
}

function setEntry(
  kind: ProfileEntry['kind'],
  input: OperationInput<'profiles allow'>,
  context: OperationContext,
): Promise<Changed> {
  return context.write(async (session, now) => {
    const domain = usableDomain(input.domain);
    const profile = await existingProfile(session, input.id);
    const entries = await ownEntriesAt(session, profile.id, profile.seq);
    const previous = entries.find((entry) => entry.domain === domain);
    if (!previous && entries.length >= MOST_ENTRIES)
      throw new Failure(
        `A profile may have ${MOST_ENTRIES.toLocaleString('en-US')} names of its own; remove one first.`,
      );
    // Most formats can't state an exception, so an allow below the profile's own block would often do nothing.
    const clash = entries.find(
      (other) =>
        other !== previous &&
        other.kind !== kind &&
        (kind === 'allow' ? isWithin(domain, other.domain) : isWithin(other.domain, domain)),
    );
    if (clash)
      throw new Failure(
        `This profile ${clash.kind}s ${clash.domain}, which can't hold beside that; remove that entry first.`,
      );
    const expiresAt = input.for ? now + durationOf(input.for, `The time to ${kind} it for`) : NEVER;
    const seq = await takePlace(session, profile, now);
    const entry: ProfileEntry = {
      profileId: profile.id,
      domain,
      kind,
      fromSeq: seq,
      toSeq: null,
      endedAt: null,
      createdAt: now,
      expiresAt,
    };
    await session.upsert('profileEntries', previous ? [{ ...previous, toSeq: seq, endedAt: now }, entry] : [entry]);
    await doubtWidelyAllowed(session, domain, now);
    const requested = (await allowRequestsOf(session, profile.id)).map((request) => request.domain);
    await deleteAllowRequests(
      session,
      profile.id,
      requested.filter((name) => isWithin(name, domain)),
    );
    context.note(`${domain} for ${profile.id}`);
    const warning = await (kind === 'block' ? warningFor(session, domain) : limitsOfAllow(session, profile, domain));
    return {
      id: profile.id,
      domain,
      entry: entryRecord(entry),
      previous: previous ? entryRecord(previous) : null,
      warning,
    };
  });
}

function endEntry(
  kind: ProfileEntry['kind'],
  input: OperationInput<'profiles allow --remove'>,
  context: OperationContext,
): Promise<Changed> {
  return context.write(async (session, now) => {
    const domain = usableDomain(input.domain);
    const profile = await existingProfile(session, input.id);
    const previous = (await ownEntriesAt(session, profile.id, profile.seq)).find(
      (entry) => entry.domain === domain && entry.kind === kind,
    );
    if (!previous) {
      const isInherited = (await effectiveEntries(session, profile.id)).some(
        (own) => own.domain === domain && own.kind === kind,
      );
      throw new Missing(
        isInherited
          ? `This profile inherits the ${kind} of ${domain}. Remove it from the parent, or overrule it with an entry of this profile's own.`
          : `This profile doesn't ${kind} ${domain}; "reefbell profiles show" gives its entries.`,
      );
    }
    await session.upsert('profileEntries', [
      { ...previous, toSeq: await takePlace(session, profile, now), endedAt: now },
    ]);
    await doubtWidelyAllowed(session, domain, now);
    context.note(`${domain} for ${profile.id}`);
    return { id: profile.id, domain, entry: null, previous: entryRecord(previous), warning: null };
  });
}

export async function expireEntries(store: Store, now: number): Promise<void> {
  if ((await expiredEntries(store, now, 1)).length === 0) return;
  await store.write(async (session) => {
    for (const entry of await expiredEntries(session, now, EXPIRED_AT_ONCE)) {
      const profile = await findProfile(session, entry.profileId);
      if (profile)
        await session.upsert('profileEntries', [
          { ...entry, toSeq: await takePlace(session, profile, now), endedAt: now },
        ]);
      await setAsideIfUncertain(session, 'entry', [entry], ({ profileId, domain }) => `${profileId} ${domain}`);
      await doubtWidelyAllowed(session, entry.domain, now);
    }
  });
}

export const profileEntryHandlers = {
  'profiles allow': (input, context) => setEntry('allow', input, context),
  'profiles block': (input, context) => setEntry('block', input, context),
  'profiles allow --remove': (input, context) => endEntry('allow', input, context),
  'profiles block --remove': (input, context) => endEntry('block', input, context),

  async 'profiles explain'(input, context) {
    const { store } = context.ingest;
    const profile = await existingProfile(store, input.id);
    if (spelledHost(input.domain)?.toLowerCase() === CHECK_NAME) return CHECK_NAME_EXPLAINED;
    const domain = usableDomain(input.domain);
    const decision = await decideStored(store, profile, domain);
    const www = decision.outcome === 'unlisted' ? await decideStored(store, profile, `www.${domain}`) : undefined;
    const { listing: threat } = decision;
    const entry = (await effectiveEntries(store, profile.id)).find(
      (own) => decision.reason !== 'listed' && 'name' in decision && own.domain === decision.name,
    );
    const ancestry = await ancestryOf(store, profile.id);
    // A child profile has no filter of its own, so the filter always comes from the most distant ancestor.
    const decider =
      decision.reason === 'filtered' ? ancestry.at(-1) : ancestry.find(({ id }) => id === entry?.profileId);
    const audience = audienceOf(profile);
    const sources = await sourcesById(store);
    const campaign =
      decision.reason === 'not listed' ? (await campaignsOfNames(store, [domain], audience)).get(domain) : undefined;
    const isBlockedByCampaign =
      campaign !== undefined && typesOf(profile).includes(campaign.type) && ancestry.some((own) => own.blocksCampaigns);
    return {
      domain,
      blocked: decision.outcome === 'blocked' || isBlockedByCampaign,
      blocked_www: www?.outcome === 'blocked' ? `www.${domain}` : null,
      why: [
        reasonFor(decision, decider?.id === profile.id ? undefined : decider?.name),
        isBlockedByCampaign &&
          `But it fits the campaign ${campaign.pattern}, and this network's filtering resolver blocks such names.`,
        www?.outcome === 'blocked' && `But www.${domain} is blocked, and browsers often go there.`,
        entry?.kind === 'allow' && (await limitsOfAllow(store, profile, entry.domain)),
      ]
        .filter(Boolean)
        .join(' '),
      decided_by: decider ? { id: decider.id, name: decider.name } : null,
      threat: threat ? threatRecord(threat) : null,
      context: contextOf(
        readBasis(threat?.basis ?? '[]').filter(({ source }) => isShown(sources.get(source), audience)),
      ),
      entry: entry ? entryRecord(entry) : null,
      warning: await warningFor(store, domain),
    };
  },
} satisfies Partial<Handlers>;
