import type { VNode } from 'preact';
import type { SensorRecord } from '../../src/contract/dashboard/records.js';
import { ADMIN, type Operations, type RowOf } from '../lib/admin.js';
import { href } from '../lib/router.js';
import { Ask } from './dialog.js';
import { Select } from './form.js';
import { toast } from './toasts.js';

export type Profile = RowOf<'profiles list'>;

export const HISTORY_NOTE =
  'A sensor keeps a history of lookups on its own site, 14 days by default, so that it can name a device even when the threat is listed later.';

interface Props {
  sensor: SensorRecord;
  /** The profiles of the account that owns the sensor. */
  profiles: Profile[];
  api: Operations;
}

export function TieSensor({ sensor: { id, name, profile: before }, profiles, api }: Props): VNode {
  const tie = (profile: string | null): Promise<unknown> =>
    api.operate('sensors tie', { id, profile: profile || undefined });
  const names = Object.fromEntries(profiles.map((profile) => [profile.id, profile.name]));
  async function save({ profile }: Record<'profile', string>): Promise<void> {
    await tie(profile);
    toast(`${name} is tied to ${names[profile] ?? 'no profile'}.`, () => tie(before));
  }
  return (
    <Ask verb="Tie" subject={`${name} to a profile`} onSubmit={save}>
      <p>It then matches that profile's list, so a name that the site has allowed raises no alert.</p>
      <Select
        label="Profile"
        name="profile"
        options={{ '': "None: the account's list", ...names }}
        value={before ?? ''}
      />
      {profiles.length === 0 && (
        <p>
          Its account has no profile yet. <a href={href(api === ADMIN ? '/console/profiles' : '/profiles')}>Add one</a>
        </p>
      )}
    </Ask>
  );
}
