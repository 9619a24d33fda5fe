import type { VNode } from 'preact';
import { operationsOf } from '../../lib/admin.js';
import { type AccountPageProps, serviceUrl } from '../../lib/page.js';
import { go, href } from '../../lib/router.js';
import { Heading, Time, When } from '../../parts/basics.js';
import { Ask } from '../../parts/dialog.js';
import { Check, GraceSelect } from '../../parts/form.js';
import { filterOf, ProfileFields, type ProfileValues, settingsIn } from '../../parts/profile-fields.js';
import { toast } from '../../parts/toasts.js';
import { OwnProfiles } from '../profiles.js';
import { Entries } from './entries.js';
import type { ProfileProps } from './props.js';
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
          const list = href(owner ? '/console/profiles' : '/profiles');
          const changes = <Changes profile={profile} api={api} operator={account.operator} list={list} />;
          return (
            <>
              <Heading title={profile.name} aside={changes}>
                {filterOf(profile)}, from the {profile.audience} list.{owner && ` It belongs to ${owner}.`}
              </Heading>
              {profile.resolver && profile.resolves_until && (
                <p class="notice bad">
                  The account's plan has ended. The service {profile.resolves ? 'stops' : 'stopped'} resolving for this
                  profile <Time at={profile.resolves_until} />.
                </p>
              )}
              <Protect profile={profile} api={api} site={site} place={place} operator={account.operator} />
              <SetUp profile={profile} api={api} url={serviceUrl(site)} place={place} />
              <Resolvers profile={profile} api={api} />
              <Why profile={profile} api={api} />
              <Entries profile={profile} api={api} />
              <ClientSetUp profile={profile} url={serviceUrl(site)} place={place} />
            </>
          );
        }}
      </When>
    </>
  );
}

function Changes({ profile, api, operator, list }: ProfileProps & { operator: boolean; list: string }): VNode {
  const { id, name } = profile;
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
        <ProfileFields profile={profile} operator={operator} />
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
      <Ask verb="Remove" subject={name} danger onSubmit={remove}>
        <p>
          Its token, its zone, its own names and its history go for good. Devices that use this service as their
          resolver get no more answers. Other resolvers keep their last copy until you take its lines out.
        </p>
      </Ask>
    </div>
  );
}
