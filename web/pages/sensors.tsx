import type { VNode } from 'preact';
import { change } from '../lib/api.js';
import { useLoad } from '../lib/load.js';
import type { AccountPageProps } from '../lib/page.js';
import { Card, Heading, When } from '../parts/basics.js';
import { Ask } from '../parts/dialog.js';
import { SensorForm, showToken } from '../parts/sensor-form.js';
import { SensorTable } from '../parts/sensor-table.js';

export function OwnSensors({ site }: AccountPageProps): VNode {
  const loaded = useLoad('GET /app/sensors', {}, 5000);
  return (
    <>
      <Heading title="My sensors">
        A sensor reads your resolver's or firewall's log and reports threats. No client address or ordinary lookup
        leaves your site. It counts once the operator approves it.
      </Heading>
      <Card>
        <SensorForm
          site={site}
          submit="Offer a sensor"
          create={(values) => change('POST /app/sensors/offer', values)}
        />
        <When loaded={loaded}>
          {(sensors) => (
            <SensorTable
              sensors={sensors}
              onRevoke={(id) => change('POST /app/sensors/revoke', { id })}
              actions={({ id, name }) => (
                <Ask
                  verb="Rotate"
                  subject={name}
                  onSubmit={async () => showToken(site, await change('POST /app/sensors/rotate', { id }))}
                >
                  <p>It gets a new token, and the old one stops at once.</p>
                </Ask>
              )}
            />
          )}
        </When>
      </Card>
    </>
  );
}
