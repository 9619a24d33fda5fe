import type { VNode } from 'preact';
import { roleMayRun } from '../../src/contract/admin/permissions.js';
import type { Issued } from '../../src/contract/dashboard/records.js';
import type { Output } from '../lib/admin.js';
import { OWN } from '../lib/admin.js';
import type { AccountPageProps } from '../lib/page.js';
import { Card, Heading, When } from '../parts/basics.js';
import { Ask } from '../parts/dialog.js';
import { SensorForm, showToken } from '../parts/sensor-form.js';
import { HISTORY_NOTE, TieSensor } from '../parts/sensor-profile.js';
import { SensorTable } from '../parts/sensor-table.js';
import { mustVerify, Unverified } from '../parts/unverified.js';

export function OwnSensors({ site, account }: AccountPageProps): VNode {
  const loaded = OWN.useOperation('sensors list', {}, 5000);
  const profiles = OWN.useOperation('profiles list', {}).data;
  const mayChange = roleMayRun(account.role, 'sensors add');
  const tokenOf = ({ id, token }: Output<'sensors add'>): Issued => ({ id, secret: token });
  const unverified = mustVerify(site);
  return (
    <>
      <Heading title="My sensors">
        A sensor reads your resolver's or firewall's log and reports threats. No client address or ordinary lookup
        leaves your site. It counts once the operator approves it. {HISTORY_NOTE}
      </Heading>
      {unverified && <Unverified site={site} />}
      <Card>
        {!unverified && mayChange && (
          <SensorForm
            site={site}
            submit="Offer a sensor"
            create={(values) => OWN.operate('sensors add', values).then(tokenOf)}
          />
        )}
        <When loaded={loaded}>
          {(sensors) => (
            <SensorTable
              sensors={sensors}
              profiles={profiles ?? []}
              owners={sensors.some(({ email }) => email !== account.email)}
              onRevoke={mayChange ? (id) => OWN.operate('sensors revoke', { id }) : undefined}
              actions={(sensor) => (
                <>
                  {profiles && (
                    <TieSensor
                      sensor={sensor}
                      profiles={profiles.filter(
                        ({ email }) => (email ?? account.email) === (sensor.email ?? account.email),
                      )}
                      api={OWN}
                    />
                  )}
                  <Ask
                    verb="Rotate"
                    subject={sensor.name}
                    onSubmit={async () =>
                      showToken(site, tokenOf(await OWN.operate('sensors rotate', { id: sensor.id })))
                    }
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
