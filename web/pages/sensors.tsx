import type { VNode } from 'preact';
import { OWN } from '../lib/admin.js';
import { change } from '../lib/api.js';
import { useLoad } from '../lib/load.js';
import type { AccountPageProps } from '../lib/page.js';
import { Card, Heading, When } from '../parts/basics.js';
import { Ask } from '../parts/dialog.js';
import { SensorForm, showToken } from '../parts/sensor-form.js';
import { HISTORY_NOTE, TieSensor } from '../parts/sensor-profile.js';
import { SensorTable } from '../parts/sensor-table.js';
import { mustVerify, Unverified } from '../parts/unverified.js';

export function OwnSensors({ site, account }: AccountPageProps): VNode {
  const loaded = useLoad('GET /app/sensors', {}, 5000);
  const profiles = OWN.useOperation('profiles list', {}).data;
  const unverified = mustVerify({ site, account });
  return (
    <>
      <Heading title="My sensors">
        A sensor reads your resolver's or firewall's log and reports threats. No client address or ordinary lookup
        leaves your site. It counts once the operator approves it. {HISTORY_NOTE}
      </Heading>
      {unverified && <Unverified email={account.email} />}
      <Card>
        {!unverified && (
          <SensorForm
            site={site}
            submit="Offer a sensor"
            create={(values) => change('POST /app/sensors/offer', values)}
          />
        )}
        <When loaded={loaded}>
          {(sensors) => (
            <SensorTable
              sensors={sensors}
              profiles={profiles ?? []}
              onRevoke={(id) => change('POST /app/sensors/revoke', { id })}
              actions={(sensor) => (
                <>
                  {profiles && <TieSensor sensor={sensor} profiles={profiles} api={OWN} />}
                  <Ask
                    verb="Rotate"
                    subject={sensor.name}
                    onSubmit={async () => showToken(site, await change('POST /app/sensors/rotate', { id: sensor.id }))}
                  >
                    <p>It gets a new token, and the old one stops at once.</p>
                  </Ask>
                </>
              )}
            />
          )}
        </When>
      </Card>
    </>
  );
}
