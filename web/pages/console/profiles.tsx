import type { VNode } from 'preact';
import { changedIn, type Input, operate, useOperation } from '../../lib/admin.js';
import { matches } from '../../lib/format.js';
import type { AccountPageProps } from '../../lib/page.js';
import { go } from '../../lib/router.js';
import { AudienceBadge } from '../../parts/audience.js';
import { Card, Heading, When } from '../../parts/basics.js';
import { Field, Form, Optional } from '../../parts/form.js';
import { ProfileTable, profileHref } from '../../parts/profile-table.js';
import { Search } from '../../parts/search.js';

async function add(values: Record<'name' | 'email', string>): Promise<void> {
  go(profileHref(await operate('profiles add', changedIn<Input<'profiles add'>>(values))));
}

export function AllProfiles(place: AccountPageProps): VNode {
  const { q } = place.query;
  return (
    <>
      <Heading title="All profiles">
        Each network's own list. You may add one to any account, beyond what its plan includes.
      </Heading>
      <Card>
        <Form inline submit="Add a profile" onSubmit={add}>
          <Field label="Network's name" name="name" placeholder="Head office" maxLength={200} />
          <Optional label="Customer's e-mail" name="email" type="email" placeholder="None, if it is your own" />
        </Form>
      </Card>
      <Card>
        <search class="inline">
          <Search label="Search" place={place} />
        </search>
        <When loaded={useOperation('profiles list', {})}>
          {(profiles) => (
            <ProfileTable
              profiles={profiles.filter(({ name, email, zone }) => matches(`${name} ${email ?? ''} ${zone}`, q))}
              empty={q ? 'No profile matches.' : 'There is no profile yet.'}
              columns={{
                Owner: ({ email }) => email ?? 'The operator',
                Audience: ({ audience }) => <AudienceBadge audience={audience} />,
              }}
            />
          )}
        </When>
      </Card>
    </>
  );
}
