import type { VNode } from 'preact';
import { roleMayRun } from '../../src/contract/admin/permissions.js';
import { OWN } from '../lib/admin.js';
import type { AccountPageProps } from '../lib/page.js';
import { go } from '../lib/router.js';
import { Card, Heading, When } from '../parts/basics.js';
import { Field, Form } from '../parts/form.js';
import { ProfileTable, profileHref } from '../parts/profile-table.js';
import { mustVerify, Unverified } from '../parts/unverified.js';

export function OwnProfiles(props: AccountPageProps): VNode {
  const unverified = mustVerify(props.site);
  async function add({ name }: Record<'name', string>): Promise<void> {
    go(profileHref(await OWN.operate('profiles add', { name: name.trim() })));
  }
  return (
    <>
      <Heading title="Profiles">
        A profile is one network's own list. Its page shows how to protect the network, and lets you allow or block
        names for that network alone.
      </Heading>
      {unverified && <Unverified site={props.site} />}
      <Card>
        {!unverified && roleMayRun(props.account.role, 'profiles add') && (
          <Form inline submit="Add a profile" onSubmit={add}>
            <Field label="Network's name" name="name" placeholder="Head office" maxLength={200} />
          </Form>
        )}
        <When loaded={OWN.useOperation('profiles list', {})}>
          {(profiles) => (
            <ProfileTable
              profiles={profiles}
              empty="You have no profile yet."
              columns={
                profiles.some(({ email }) => email && email !== props.account.email)
                  ? { Account: ({ email }) => email ?? props.account.email }
                  : {}
              }
            />
          )}
        </When>
      </Card>
    </>
  );
}
