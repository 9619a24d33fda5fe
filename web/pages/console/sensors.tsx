import type { VNode } from 'preact';
import { change } from '../../lib/api.js';
import { useLoad } from '../../lib/load.js';
import type { AccountPageProps } from '../../lib/page.js';
import { Card, Heading, When } from '../../parts/basics.js';
import { SensorForm } from '../../parts/sensor-form.js';
import { SensorTable } from '../../parts/sensor-table.js';
import { Action } from '../../parts/toasts.js';

export function AllSensors({ site }: AccountPageProps): VNode {
  return (
    <>
      <Heading title="Sensors">
        One report from a sensor of your own lists a name. Members' sensors need your approval, and two members must
        agree.
      </Heading>
      <Card>
        <SensorForm
          site={site}
          submit="Add my own sensor"
          create={(values) => change('POST /app/console/sensors/add', values)}
        />
        <When loaded={useLoad('GET /app/console/sensors', {}, 5000)}>
          {(sensors) => (
            <SensorTable
              owners
              sensors={sensors}
              onRevoke={(id) => change('POST /app/console/sensors/revoke', { id })}
              actions={({ id, name, status }) =>
                status === 'pending' && (
                  <Action label={`Approve ${name}`} onClick={() => change('POST /app/console/sensors/approve', { id })}>
                    Approve
                  </Action>
                )
              }
            />
          )}
        </When>
      </Card>
    </>
  );
}
