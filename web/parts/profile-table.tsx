import type { ComponentChildren, VNode } from 'preact';
import type { RowOf } from '../lib/admin.js';
import { href } from '../lib/router.js';
import { Time } from './basics.js';
import { filterOf } from './profile-fields.js';
import { Table } from './table.js';

type Profile = RowOf<'profiles list'>;

interface Props {
  profiles: Profile[];
  empty: string;
  columns?: Record<string, (profile: Profile) => ComponentChildren>;
}

export function profileHref({ id }: { id: string }): string {
  return href('/profile', { id });
}

export function ProfileTable({ profiles, empty, columns }: Props): VNode {
  return (
    <Table
      rows={profiles}
      keyOf={({ id }) => id}
      empty={empty}
      columns={{
        Name: (profile) => <a href={profileHref(profile)}>{profile.name}</a>,
        ...columns,
        Blocks: filterOf,
        Zone: ({ zone }) => <code>{zone}</code>,
        Added: ({ created_at }) => <Time at={created_at} />,
      }}
    />
  );
}
