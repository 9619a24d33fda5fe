import type { ComponentChildren, VNode } from 'preact';
import type { SensorRecord } from '../../src/contract/dashboard/records.js';
import { count } from '../lib/format.js';
import { Badge, Time } from './basics.js';
import { Ask } from './dialog.js';
import { Table } from './table.js';

const STATUSES = {
  approved: ['approved', 'good'],
  pending: ['awaits approval', 'warn'],
  revoked: ['revoked', undefined],
} as const;

/** A sensor that was named a moment ago has not failed. */
function Health({ health, heard }: { health: string; heard: boolean }): VNode {
  if (!heard) return <Badge>not started</Badge>;
  return <Badge tone={health === 'fine' ? 'good' : 'bad'}>{health}</Badge>;
}

interface SensorTableProps {
  sensors: SensorRecord[];
  owners?: boolean;
  actions(sensor: SensorRecord): ComponentChildren;
  onRevoke(id: string): Promise<unknown>;
}

export function SensorTable({ sensors, owners, actions, onRevoke }: SensorTableProps): VNode {
  return (
    <Table
      rows={sensors}
      keyOf={({ id }) => id}
      empty="There are no sensors yet."
      columns={{
        Name: ({ name }) => <strong>{name}</strong>,
        ...(owners && { Owner: ({ email }: SensorRecord) => email ?? 'operator' }),
        Status: ({ status }) => <Badge tone={STATUSES[status][1]}>{STATUSES[status][0]}</Badge>,
        Health: ({ health, last_heard_at }) => health && <Health health={health} heard={last_heard_at !== null} />,
        'Last heard': ({ last_heard_at }) => <Time at={last_heard_at} />,
        'Lines read': ({ lines_read }) => count(lines_read ?? 0),
        Actions: (sensor) =>
          sensor.status !== 'revoked' && (
            <>
              {actions(sensor)}
              <Ask verb="Revoke" subject={sensor.name} danger onSubmit={() => onRevoke(sensor.id)}>
                <p>Its token stops, and all that it has reported is taken back. This is final.</p>
              </Ask>
            </>
          ),
      }}
    />
  );
}
