import type { VNode } from 'preact';
import { roleMayRun } from '../../../src/contract/admin/permissions.js';
import type { RowOf } from '../../lib/admin.js';
import { isAdmin, operationsOf } from '../../lib/admin.js';
import { type AccountPageProps, serviceUrl } from '../../lib/page.js';
import { go, href } from '../../lib/router.js';
import { Heading, Time, When } from '../../parts/basics.js';
import { Ask } from '../../parts/dialog.js';
import { Check, GraceSelect } from '../../parts/form.js';
import { filterOf, ProfileFields, type ProfileValues, settingsIn } from '../../parts/profile-fields.js';
import { toast } from '../../parts/toasts.js';
import { OwnProfiles } from '../profiles.js';
import { Entries } from './entries.js';
import type { Profile, ProfileProps } from './props.js';
import { hasSecrets, mayChange } from './props.js';
import { Protect } from './protect.js';
import { Resolvers } from './resolvers.js';
import { ClientSetUp, SetUp } from './set-up.js';
import { Why } from './why.js';

export function ProfilePage(props: AccountPageProps): VNode {
  const { id } = props.query;
  return id ? <Shown key={id} id={id} {...props} /> : <OwnProfiles {...props} />;
}

function Shown({ id, site, account, ...place }: AccountPageProps & { id: string }): VNode {
  const api = operationsOf(account);
  const loaded = api.useOperation('profiles show', { id }, 2000);
  return (
    <>
      {!loaded.data && <Heading title="Profile" aside={<a href={href('/profiles')}>Your profiles</a>} />}
      <When loaded={loaded}>
        {(profile) => {
          const owner = profile.email === account.email ? null : profile.email;
          const list = href(owner && isAdmin(account) ? '/console/profiles' : '/profiles');
          const changes = mayChange(profile) && (
            <Changes profile={profile} api={api} operator={isAdmin(account)} list={list} />
          );
          return (
            <>
              <Heading title={profile.name} aside={changes}>
                {filterOf(profile)}, from the {profile.audience} list.{owner && ` It belongs to ${owner}.`}
                {profile.ancestors[0] && ` It inherits from ${profile.ancestors[0].name}.`}
              </Heading>
              {profile.resolver && profile.resolves_until && (
                <p class="notice bad">
                  The account's plan has ended. The service {profile.resolves ? 'stops' : 'stopped'} resolving for this
                  profile <Time at={profile.resolves_until} />.
                </p>
              )}
              {hasSecrets(profile) ? (
                <>
                  <Protect profile={profile} api={api} site={site} place={place} operator={isAdmin(account)} />
                  <SetUp profile={profile} api={api} url={serviceUrl(site)} place={place} />
                </>
              ) : (
                <p class="notice">
                  As a viewer you can read this profile and <a href={href('/activity', { id })}>its activity</a>. Its
                  set-up lines hold secrets, so only technicians and owners see them.
                </p>
              )}
              <Resolvers profile={profile} api={api} />
              <Why profile={profile} api={api} />
              <Entries profile={profile} api={api} />
              {hasSecrets(profile) && <ClientSetUp profile={profile} url={serviceUrl(site)} place={place} />}
            </>
          );
        }}
      </When>
    </>
  );
}

/** Returns the names of the profiles that this one could inherit from, by id. The server checks the choice again. */
function parentsFor(
  { id, email, provider, ancestors }: Profile,
  all: RowOf<'profiles list'>[],
): Record<string, string> {
  const near = all.filter((other) => other.id !== id && [email, provider, null].includes(other.email));
  return Object.fromEntries([...ancestors.slice(0, 1), ...near].map((other) => [other.id, other.name]));
}

function Changes({ profile, api, operator, list }: ProfileProps & { operator: boolean; list: string }): VNode {
  const { id, name } = profile;
  const parents = parentsFor(profile, api.useOperation('profiles list', {}).data ?? []);
  const save = (values: ProfileValues): Promise<unknown> => api.operate('profiles set', { id, ...settingsIn(values) });
  async function rotate({ grace, resolver }: Record<'grace' | 'resolver', string>): Promise<void> {
    await api.operate('profiles rotate', { id, grace });
    if (resolver) await api.operate('profiles rotate', { id, resolver: true });
    toast('The set-up lines have the new token and key. Paste them again.');
  }
  async function remove(): Promise<void> {
    await api.operate('profiles remove', { id });
    go(list);
    toast(`Removed ${name}.`);
  }
  return (
    <div class="buttons">
      <Ask verb="Change" subject={name} onSubmit={save}>
        <ProfileFields profile={profile} operator={operator} parents={parents} />
      </Ask>
      <Ask verb="Rotate" subject={name} onSubmit={rotate}>
        <p>It gets a new token and key. Paste the new lines into its resolvers before the old ones stop.</p>
        <GraceSelect label="The old ones stop" />
        {profile.resolver && (
          <Check name="resolver">
            Also replace the resolver id and the link address. Devices that use the old id stop resolving at once.
          </Check>
        )}
      </Ask>
      {roleMayRun(profile.role, 'profiles remove') && (
        <Ask verb="Remove" subject={name} danger onSubmit={remove}>
          <p>
            Its token, its zone, its own names and its history go for good. Devices that use this service as their
            resolver get no more answers. Other resolvers keep their last copy until you take its lines out.
          </p>
        </Ask>
      )}
    </div>
  );
}
