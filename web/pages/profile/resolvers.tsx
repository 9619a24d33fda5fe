import type { VNode } from 'preact';
import { Badge, Card, Name, Time } from '../../parts/basics.js';
import { Table } from '../../parts/table.js';
import type { ProfileProps } from './props.js';

const WAYS = { transfer: 'Zone transfer', list: 'Download' };

export function Resolvers({ profile }: ProfileProps): VNode {
  return (
    <Card title="Resolvers">
      <Table
        rows={profile.resolvers}
        keyOf={({ address, by }) => `${address} ${by}`}
        empty="None has fetched this list yet. Each appears here when it does."
        columns={{
          Address: ({ address }) => <Name>{address}</Name>,
          By: ({ by }) => WAYS[by],
          'Last fetched': ({ fetched_at }) => <Time at={fetched_at} />,
          State: ({ up_to_date }) => (
            <Badge tone={up_to_date ? 'good' : 'warn'}>{up_to_date ? 'up to date' : 'behind'}</Badge>
          ),
        }}
      />
      {profile.refusals.map(({ address, refused_at, why }) => (
        <p key={address} class="notice warn">
          <Name>{address}</Name> was refused a zone transfer <Time at={refused_at} />. {why}
        </p>
      ))}
    </Card>
  );
}
