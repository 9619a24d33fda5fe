import { newId, newProfileSecrets, newResolverSecrets } from '../access/secrets.js';
import { AddressRanges, isPublicAddress, rangeAround } from '../core/address.js';
import { Failure, Forbidden, Missing } from '../core/failure.js';
import type { Made } from '../core/principal.js';
import { NO_MAKER } from '../core/principal.js';
import { LINK_LIFETIME, LOCAL_PROFILE, linkedRangeOf, resolvesUntil } from '../core/resolving.js';
import { words } from '../core/text.js';
import { isoTime } from '../core/time.js';
import type { Ingest } from '../ingest/ingest.js';
import { addAuditEntry } from '../store/audit.js';
import type { OwnedProfile } from '../store/profiles.js';
import { allProfiles, localProfile, profileWithLinkSecret, updateProfile } from '../store/profiles.js';
import { takeSerial } from '../store/serials.js';
import { readState } from '../store/state.js';
import type { Session } from '../store/store.js';
import type { Profile } from '../store/tables/profiles.js';

/** Stores a profile with no name and no settings, and gives its id. */
export async function addProfile(session: Session, accountId: string | null, made: Made, now: number): Promise<string> {
  const profile: Profile = {
    ...{ id: newId('prf'), accountId, name: '', types: '', minConfidence: 0, fromRanges: '', notify: '' },
    ...{ ...newProfileSecrets(), oldToken: null, oldTsigSecret: null, oldUntil: 0 },
    ...{
      ...newResolverSecrets(),
      clients: '',
      linked: null,
      linkedUntil: 0,
      history: null,
      isLocal: 0,
      blocksCampaigns: 0,
      parentId: null,
    },
    ...{ seq: 0, revision: 0, serial: await takeSerial(session, now), editStamp: 0, ...made, createdAt: now },
    // An incremental update must not start from before the profile existed, because the older part of the change log
    // may have names that have since become internal.
    filterSeq: (await readState(session)).head,
  };
  await session.upsert('profiles', [profile]);
  return profile.id;
}

/**
 * Makes the profile for the server's own network, unless there is one. If the operator already has a profile with the
 * same name, that profile is used.
 */
export async function makeLocalProfile(session: Session, now: number): Promise<void> {
  if (await localProfile(session)) return;
  const named = (await allProfiles(session)).find(
    ({ accountId, name }) => accountId === null && name === LOCAL_PROFILE,
  );
  const id = named?.id ?? (await addProfile(session, null, NO_MAKER, now));
  await updateProfile(session, id, { name: LOCAL_PROFILE, isLocal: 1 });
}

/** Finds a profile, other than `besides`, whose client ranges or linked address overlap these ranges. */
export async function holderOfRanges(
  session: Session,
  ranges: readonly string[],
  besides: string,
  now: number,
): Promise<OwnedProfile | undefined> {
  const wanted = new AddressRanges(ranges);
  return (await allProfiles(session)).find(
    (other) =>
      other.id !== besides &&
      words(`${other.clients} ${linkedRangeOf(other, now) ?? ''}`).some((range) => wanted.overlaps(range)),
  );
}

/**
 * Links the caller's IP address to the profile whose secret it sent. Queries from that address then use the profile.
 */
export async function linkCaller(
  { store, clock }: Ingest,
  secret: string,
  address: string,
): Promise<{ address: string; expires_at: string }> {
  const isSix = address.includes(':');
  const linked = rangeAround(address, isSix ? 64 : 32);
  const profileIn = async (session: Session): Promise<OwnedProfile> => {
    const profile = /^\w+$/.test(secret) ? await profileWithLinkSecret(session, secret) : undefined;
    if (profile) return profile;
    throw new Missing('There is no such link; check that the address was copied whole.');
  };
  // Check the secret before the transaction too, so that a stranger's wrong guess never takes the store's write lock.
  await profileIn(store);
  return store.write(async (session) => {
    const [profile, now] = [await profileIn(session), clock()];
    if (resolvesUntil(profile) <= now) throw new Forbidden('The server resolves for paid accounts only.');
    if (!isPublicAddress(address))
      throw new Failure(`You call from ${address}, which is a private address. Only a public one can be linked.`);
    if (await holderOfRanges(session, [linked], profile.id, now))
      throw new Failure(`${address} belongs to another profile. Use DoH or DoT from there, or ask the operator.`);
    await updateProfile(session, profile.id, { linked, linkedUntil: now + LINK_LIFETIME });
    if (linked !== profile.linked)
      await addAuditEntry(session, {
        at: now,
        accountId: profile.accountId,
        actor: "the profile's link",
        action: 'profiles link',
        subject: `${linked} for ${profile.id}`,
      });
    return { address: isSix ? linked : address, expires_at: isoTime(now + LINK_LIFETIME) };
  });
}
