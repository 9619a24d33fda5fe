import { describeCause } from '../../core/block-link.js';
import { Missing } from '../../core/failure.js';
import { audienceOf } from '../../core/principal.js';
import { USUAL_HISTORY } from '../../core/resolving.js';
import { excerpt } from '../../core/text.js';
import { isoTime } from '../../core/time.js';
import { allowRequestsOf, blockedLookupsOf, deleteAllowRequests, hasDeviceTest } from '../../store/activity.js';
import { rulesOf } from '../../store/profiles.js';
import type { BlockedLookup } from '../../store/tables/profiles.js';
import type { Handlers } from './handler.js';
import { existingProfile } from './profiles.js';

export const profileActivityHandlers = {
  async 'profiles activity'({ id }, { ingest: { store, clock }, principal }) {
    const profile = await existingProfile(store, principal, id);
    const { overlay } = await rulesOf(store, profile);
    const since = clock() - (profile.history ?? USUAL_HISTORY);
    // An account that has lost the internal list no longer sees what that list blocked.
    const isShownNow = ({ audience, lastAt }: BlockedLookup): boolean =>
      lastAt >= since && (audience === 'public' || audienceOf(profile) === 'internal');
    const entryOf = (domain: string) => {
      const entry = overlay.entryFor(domain);
      return entry ? { domain: entry.name, kind: entry.kind } : null;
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
      const profile = await existingProfile(session, context.principal, id);
      const request = (await allowRequestsOf(session, profile.id)).find((own) => own.domain === domain);
      if (!request) throw new Missing(`Nobody has asked this profile to allow ${excerpt(domain)}.`);
      await deleteAllowRequests(session, profile.id, [domain]);
      context.note(`${domain} for ${profile.id}`);
      return { id: profile.id, domain };
    }),

  async 'profiles test'({ id, code }, { ingest: { store }, principal }) {
    const profile = await existingProfile(store, principal, id);
    return { seen: await hasDeviceTest(store, profile.id, code) };
  },
} satisfies Partial<Handlers>;
