import { newProfileSecrets, newResolverSecrets } from '../../access/secrets.js';
import { Failure } from '../../core/failure.js';
import { isAtLeast } from '../../core/principal.js';
import { plural } from '../../core/text.js';
import { allProfiles, deleteProfile, descendantsOf, type OwnedProfile, updateProfile } from '../../store/profiles.js';
import { bumpVersion, readState } from '../../store/state.js';
import { existingProfile } from './find-profile.js';
import { durationOf, type Handlers } from './handler.js';
import { ownerFor } from './owner.js';
import type { Permit } from './permission.js';
import { profileDetail, profileRecord } from './profile-records.js';
import { applySettings, createProfile } from './profile-settings.js';

function seesSecrets(permit: Permit, { accountId }: OwnedProfile): boolean {
  return isAtLeast(permit.roleIn(accountId), 'technician');
}

export const profileHandlers = {
  async 'profiles list'(_input, { ingest: { store }, permit }) {
    const state = await readState(store);
    return (await allProfiles(store, permit.listed)).map((profile) => {
      const { resolver_id, ...record } = profileRecord(profile, state);
      return seesSecrets(permit, profile) ? { ...record, resolver_id } : record;
    });
  },

  'profiles add': ({ email, ...settings }, context) =>
    context.write(async (session, now) => {
      const owner = await ownerFor(session, context, email, now);
      const id = await createProfile(session, context.permit, owner, settings, now);
      context.note(`${settings.name} (${id})${owner ? ` for ${owner.email}` : ''}`);
      return profileDetail(session, context, id, now);
    }),

  async 'profiles show'({ id }, context) {
    const { store, clock } = context.ingest;
    const profile = await existingProfile(store, id);
    const { token, tsig, resolver_id, link_url, ...rest } = await profileDetail(store, context, id, clock());
    const secrets = seesSecrets(context.permit, profile) && { token, tsig, resolver_id, link_url };
    return { ...rest, ...secrets, role: context.permit.roleIn(profile.accountId) ?? 'viewer' };
  },

  'profiles set': (input, context) =>
    context.write(async (session, now) => {
      await applySettings(session, context.permit, input, now);
      const { id, ...settings } = input;
      context.note(`${id}: ${JSON.stringify(settings)}`);
      return profileDetail(session, context, id, now);
    }),

  'profiles rotate': ({ id: given, grace = '24h', resolver }, context) =>
    context.write(async (session, now) => {
      const { id, token, tsigSecret } = await existingProfile(session, given);
      const oldUntil = now + durationOf(grace, 'The grace period', 0);
      const listSecrets = { ...newProfileSecrets(), oldToken: token, oldTsigSecret: tsigSecret, oldUntil };
      await updateProfile(session, id, resolver ? newResolverSecrets() : listSecrets);
      await bumpVersion(session, 'accessVersion');
      context.note(id);
      return profileDetail(session, context, id, now);
    }),

  'profiles unlink': ({ id: given }, context) =>
    context.write(async (session, now) => {
      const { id } = await existingProfile(session, given);
      await updateProfile(session, id, { linked: null, linkedUntil: 0 });
      context.note(id);
      return profileDetail(session, context, id, now);
    }),

  'profiles remove': (input, context) =>
    context.write(async (session, now) => {
      const { id, name } = await existingProfile(session, input.id);
      const [children] = await descendantsOf(session, id);
      if (children)
        throw new Failure(
          `${name} is the parent of ${plural(children.length, 'profile')}, which would lose its allows and blocks. Give each another parent, or none, first.`,
        );
      context.note(`${name} (${id})`);
      await deleteProfile(session, id, now);
      return { id };
    }),
} satisfies Partial<Handlers>;
