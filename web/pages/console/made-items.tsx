import type { VNode } from 'preact';
import type { Site } from '../../../src/contract/dashboard/records.js';
import type { Operations, Output } from '../../lib/admin.js';
import { ADMIN } from '../../lib/admin.js';
import { href } from '../../lib/router.js';
import { Ask } from '../../parts/dialog.js';
import { profileHref } from '../../parts/profile-table.js';
import { showToken } from '../../parts/sensor-form.js';
import { Table } from '../../parts/table.js';

type Item = Output<'accounts set'>['made'][number];

const ENDED: Record<Item['kind'], string> = {
  key: 'Revoked.',
  profile: 'It has a new token and key. Paste the new lines into its resolvers.',
  sensor: 'Its token has stopped. Rotate the sensor to get a new one.',
  webhook: 'Turned off.',
  invitation: 'Withdrawn.',
};

/** Lists what a person had made before they were suspended or lost a role, and offers to rotate each item. */
export function MadeItems({ items, site, api }: { items: Item[]; site: Site; api: Operations }): VNode {
  return (
    <Table
      rows={items}
      keyOf={({ id }) => id}
      empty="They had made nothing."
      columns={{
        Item: ({ kind, name }) => (
          <>
            <strong>{name}</strong>
            <small>{kind}</small>
          </>
        ),
        Now: ({ kind, ended }) => (ended ? ENDED[kind] : 'The secret is unchanged, and this person may still know it.'),
        Actions: (item) => <Remedy {...item} site={site} api={api} />,
      }}
    />
  );
}

function Remedy({ kind, id, name, ended, site, api }: Item & { site: Site; api: Operations }): VNode | null {
  if (kind === 'sensor') {
    const rotate = async (): Promise<unknown> =>
      showToken(site, { id, secret: (await api.operate('sensors rotate', { id })).token });
    return (
      <Ask verb="Rotate" subject={name} onSubmit={rotate}>
        <p>The sensor gets a new token, and stops until you give it that token.</p>
      </Ask>
    );
  }
  if (kind === 'invitation' || (ended && kind !== 'profile')) return null;
  const pages = {
    profile: profileHref({ id }),
    key: api === ADMIN ? href('/console/keys', { q: id }) : href('/developers'),
    webhook: href('/webhooks'),
  };
  const words = ended ? 'See the new lines' : 'Open it to rotate';
  return (
    <a class="button" href={pages[kind]} aria-label={`${words}: ${name}`}>
      {words}
    </a>
  );
}
