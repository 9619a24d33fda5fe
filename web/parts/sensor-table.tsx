import type { ComponentChildren, VNode } from 'preact';
import type { SensorRecord } from '../../src/contract/dashboard/records.js';
import { count } from '../lib/format.js';
import { Badge, Time } from './basics.js';
import { Ask } from './dialog.js';
import { profileHref } from './profile-table.js';
import type { Profile } from './sensor-profile.js';
import { Table } from './table.js';

const STATUSES = {
  approved: ['approved', 'good'],
  pending: ['awaits approval', 'warn'],
  revoked: ['revoked', undefined],
} as const;

/** A sensor that has never called the server is shown as not started instead of as failing. */
function Health({ health, heard }: { health: string; heard: boolean }): VNode {
  if (!heard) return <Badge>not started</Badge>;
  return <Badge tone={health === 'fine' ? 'good' : 'bad'}>{health}</Badge>;
}

interface SensorTableProps<Sensor> {
  sensors: Sensor[];
  profiles: Profile[];
  owners?: boolean;
  actions(sensor: Sensor): ComponentChildren;
  /** Undefined if the user's role may not change sensors. */
  onRevoke: ((id: string) => Promise<unknown>) | undefined;
}

export function SensorTable<Sensor extends SensorRecord>({
  sensors,
  profiles,
  owners,
  actions,
  onRevoke,
}: SensorTableProps<Sensor>): VNode {
  return (
    <Table
      rows={sensors}
      keyOf={({ id }) => id}
      empty="There are no sensors yet."
      columns={{
        Sensor: ({ name, email }) => (
          <>
            <strong>{name}</strong>
            {owners && <small>{email ?? 'operator'}</small>}
          </>
        ),
        Profile: ({ profile: id }) =>
          id ? (
            <a href={profileHref({ id })}>{profiles.find((profile) => profile.id === id)?.name ?? id}</a>
          ) : (
            <span class="muted">none</span>
          ),
        Status: ({ status }) => <Badge tone={STATUSES[status][1]}>{STATUSES[status][0]}</Badge>,
        Health: ({ health, last_heard_at }) => health && <Health health={health} heard={last_heard_at !== null} />,
        'Last heard': ({ last_heard_at }) => <Time at={last_heard_at} />,
        'Lines read': ({ lines_read }) => count(lines_read ?? 0),
        Actions: (sensor) =>
          onRevoke &&
          sensor.status !== 'revoked' && (
            <>
              {!sensor.is_resolver && actions(sensor)}
              <Ask verb="Revoke" subject={sensor.name} danger onSubmit={() => onRevoke(sensor.id)}>
                <p>Its token stops, and all that it has reported is taken back. This is final.</p>
              </Ask>
            </>
          ),
      }}
    />
  );
}
