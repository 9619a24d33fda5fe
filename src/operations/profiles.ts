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
    // No difference reaches back to before the profile, where the log may have names that have become internal.
    filterSeq: (await readState(session)).head,
  };
  await session.upsert('profiles', [profile]);
  return profile.id;
}

/** Makes the profile of the server's own network, unless it exists. The operator's profile of that name becomes it. */
export async function makeLocalProfile(session: Session, now: number): Promise<void> {
  if (await localProfile(session)) return;
  const named = (await allProfiles(session)).find(
    ({ accountId, name }) => accountId === null && name === LOCAL_PROFILE,
  );
  const id = named?.id ?? (await addProfile(session, null, NO_MAKER, now));
  await updateProfile(session, id, { name: LOCAL_PROFILE, isLocal: 1 });
}

/** Another profile that has some of these addresses, as its clients or by a link. */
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

/** Has the server resolve for the caller's address with the profile whose secret it sent. */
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
  // A stranger's guess must not take the store's write lock.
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
