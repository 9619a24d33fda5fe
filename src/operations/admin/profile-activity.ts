import { describeCause } from '../../core/block-link.js';
import { Missing } from '../../core/failure.js';
import { audienceOf } from '../../core/principal.js';
import { USUAL_HISTORY } from '../../core/resolving.js';
import { excerpt } from '../../core/text.js';
import { isoTime } from '../../core/time.js';
import { allowRequestsOf, blockedLookupsOf, deleteAllowRequests, hasDeviceTest } from '../../store/activity.js';
import { ownEntriesAt, rulesOf } from '../../store/profiles.js';
import type { BlockedLookup } from '../../store/tables/profiles.js';
import { existingProfile } from './find-profile.js';
import type { Handlers } from './handler.js';

export const profileActivityHandlers = {
  async 'profiles activity'({ id }, { ingest: { store, clock } }) {
    const profile = await existingProfile(store, id);
    const { overlay } = await rulesOf(store, profile);
    const own = new Set((await ownEntriesAt(store, profile.id, profile.seq)).map(({ domain }) => domain));
    const since = clock() - (profile.history ?? USUAL_HISTORY);
    // An account that has lost access to the internal list must no longer see the lookups which that list blocked.
    const isShownNow = ({ audience, lastAt }: BlockedLookup): boolean =>
      lastAt >= since && (audience === 'public' || audienceOf(profile) === 'internal');
    const entryOf = (domain: string) => {
      const entry = overlay.entryFor(domain);
      return entry ? { domain: entry.name, kind: entry.kind, inherited: !own.has(entry.name) } : null;
    };
    return {
      blocked: (await blockedLookupsOf(store, profile.id)).filter(isShownNow).map((row) => ({
        domain: row.domain,
        device: row.address ? { address: row.address, name: row.deviceName || null } : null,
        type: row.type,
        why: describeCause(row.domain, { ...row, type: row.type ?? undefined }),
        count: row.count,
        last_seen: isoTime(row.lastAt),
        entry: entryOf(row.domain),
      })),
      requests: (await allowRequestsOf(store, profile.id)).map(({ domain, message, askedAt }) => ({
        ...{ domain, message, asked_at: isoTime(askedAt), entry: entryOf(domain) },
      })),
    };
  },

  'profiles dismiss': ({ id, domain }, context) =>
    context.write(async (session) => {
      const profile = await existingProfile(session, id);
      const request = (await allowRequestsOf(session, profile.id)).find((own) => own.domain === domain);
      if (!request) throw new Missing(`Nobody has asked this profile to allow ${excerpt(domain)}.`);
      await deleteAllowRequests(session, profile.id, [domain]);
      context.note(`${domain} for ${profile.id}`);
      return { id: profile.id, domain };
    }),

  async 'profiles test'({ id, code }, { ingest: { store } }) {
    const profile = await existingProfile(store, id);
    return { seen: await hasDeviceTest(store, profile.id, code) };
  },
} satisfies Partial<Handlers>;
