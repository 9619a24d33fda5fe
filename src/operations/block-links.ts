import type { BlockLink } from '../core/block-link.js';
import { readBlockLink } from '../core/block-link.js';
import { Failure, Missing } from '../core/failure.js';
import { withoutControls } from '../core/text.js';
import type { Ingest } from '../ingest/ingest.js';
import { allowRequestsOf, MOST_ALLOW_REQUESTS } from '../store/activity.js';
import type { OwnedProfile } from '../store/profiles.js';
import { findProfile, rulesOf } from '../store/profiles.js';
import type { Store } from '../store/store.js';

// Supports the page that the link in a blocked DNS answer opens. Its visitors have no account, so the link itself is
// their credential.

/** Reads a block link, and fails unless one of a profile's resolvers made it. `secret` is the service's secret. */
export async function openBlockLink(
  store: Store,
  secret: string,
  token: string,
): Promise<{ link: BlockLink; profile: OwnedProfile }> {
  const link = readBlockLink(secret, token);
  const profile = link && (await findProfile(store, link.profileId));
  if (link && profile) return { link, profile };
  throw new Missing('This link is not known; check that it was copied whole.');
}

/** Returns whether the profile now allows a blocked name, and whether someone has asked for it to be allowed. */
export async function standingOfBlock(
  store: Store,
  profile: OwnedProfile,
  domain: string,
): Promise<{ allowed: boolean; requested: boolean }> {
  return {
    allowed: (await rulesOf(store, profile)).overlay.entryFor(domain)?.kind === 'allow',
    requested: (await allowRequestsOf(store, profile.id)).some((request) => request.domain === domain),
  };
}

/** Asks the profile's owner to allow a name. A second request for the same name is ignored. */
export function requestAllow(
  { store, clock }: Ingest,
  { profileId, domain }: BlockLink,
  message: string,
): Promise<void> {
  return store.write(async (session) => {
    const waiting = await allowRequestsOf(session, profileId);
    if (waiting.some((request) => request.domain === domain)) return;
    if (waiting.length >= MOST_ALLOW_REQUESTS)
      throw new Failure('Too many requests are waiting for your administrator; please ask them directly.');
    await session.upsert('allowRequests', [
      { profileId, domain, message: withoutControls(message).toWellFormed(), askedAt: clock() },
    ]);
  });
}
