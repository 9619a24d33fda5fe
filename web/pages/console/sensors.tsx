import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Site } from '../../../src/contract/dashboard/records.js';
import { ADMIN, changedIn, type Input, operate, type RowOf, useOperation } from '../../lib/admin.js';
import type { AccountPageProps } from '../../lib/page.js';
import { href } from '../../lib/router.js';
import { AudienceSelect } from '../../parts/audience.js';
import { Card, Heading, When } from '../../parts/basics.js';
import { Ask } from '../../parts/dialog.js';
import { Field, Form, Optional, Select } from '../../parts/form.js';
import { showToken } from '../../parts/sensor-form.js';
import { HISTORY_NOTE, type Profile, TieSensor } from '../../parts/sensor-profile.js';
import { SensorTable } from '../../parts/sensor-table.js';
import { Action } from '../../parts/toasts.js';

type Sensor = RowOf<'sensors list'>;

const SUBSETS: Record<string, (sensor: Sensor) => boolean> = {
  pending: ({ status }) => status === 'pending',
  unwell: ({ status, health }) => status === 'approved' && health !== 'fine',
};

export function AllSensors({ site, account, path, query: { show = '' } }: AccountPageProps): VNode {
  const [typedEmail, setTypedEmail] = useState('');
  const profiles = useOperation('profiles list', {}).data;
  // A profile or sensor with no owner's e-mail address belongs to the operator.
  const profilesOf = (owner: string | null): Profile[] =>
    (profiles ?? []).filter(({ email }) => (email ?? account.email) === (owner || account.email));
  const offered = Object.fromEntries(profilesOf(typedEmail).map(({ id, name }) => [id, name]));
  async function add(values: Record<'name' | 'email' | 'audience' | 'profile', string>): Promise<void> {
    const { id, token } = await operate('sensors add', changedIn<Input<'sensors add'>>(values));
    setTypedEmail('');
    showToken(site, { id, secret: token });
  }
  return (
    <>
      <Heading title="Sensors" aside={show && <a href={href(path)}>Show all sensors</a>}>
        One report from a sensor of your own lists a name. Members' sensors need your approval, and two members must
        agree. {HISTORY_NOTE}
      </Heading>
      <Card>
        <Form inline clears submit="Add a sensor" onSubmit={add}>
          <Field label="Name" name="name" placeholder="Office Pi-hole" maxLength={200} />
          <Optional
            label="Member's e-mail"
            name="email"
            type="email"
            placeholder="None, if it is your own"
            onInput={(event) => setTypedEmail(event.currentTarget.value.trim().toLowerCase())}
          />
          <Select key={typedEmail} label="Tied to" name="profile" options={{ '': 'No profile', ...offered }} />
          <AudienceSelect label="Who may see its reports" />
        </Form>
        <When loaded={useOperation('sensors list', {}, 5000)}>
          {(sensors) => (
            <SensorTable
              owners
              profiles={profiles ?? []}
              sensors={sensors.filter((sensor) => SUBSETS[show]?.(sensor) ?? true)}
              onRevoke={(id) => operate('sensors revoke', { id })}
              actions={(sensor) => (
                <>
                  <Changes site={site} {...sensor} />
                  {profiles && <TieSensor sensor={sensor} profiles={profilesOf(sensor.email)} api={ADMIN} />}
                </>
              )}
            />
          )}
        </When>
      </Card>
    </>
  );
}

function Changes({ site, id, name, status, hourly_listings }: Sensor & { site: Site }): VNode {
  const save = ({ limit }: Record<'limit', string>): Promise<unknown> =>
    operate('sensors set', { id, hourly_listings: Number(limit) });
  const rotate = async (): Promise<unknown> =>
    showToken(site, { id, secret: (await operate('sensors rotate', { id })).token });
  return (
    <>
      {status === 'pending' && (
        <Action label={`Approve ${name}`} onClick={() => operate('sensors approve', { id })}>
          Approve
        </Action>
      )}
      <Ask verb="Change" subject={name} onSubmit={save}>
        <Field
          label="New listings an hour"
          name="limit"
          type="number"
          min={0}
          defaultValue={`${hourly_listings}`}
          hint="The rest are held for review. With 0 it only counts blocks."
        />
      </Ask>
      <Ask verb="Rotate" subject={name} danger onSubmit={rotate}>
        <p>It gets a new token, and the old one stops at once.</p>
      </Ask>
    </>
  );
}
