import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { DeviceKind } from '../../../src/contract/device-set-up.js';
import { DEVICES, setUpForDevice } from '../../../src/contract/device-set-up.js';
import { changing, send } from '../../lib/api.js';
import { counted } from '../../lib/format.js';
import type { Place } from '../../lib/router.js';
import { href } from '../../lib/router.js';
import { Choices, Name, Time } from '../../parts/basics.js';
import { Optional } from '../../parts/form.js';
import { setFilter } from '../../parts/search.js';
import { Action } from '../../parts/toasts.js';
import type { ProfileProps, ProfileWithSecrets } from './props.js';
import { Steps } from './set-up.js';

/** Shows how to set up a router or a single device to use the server's own resolver. */
export function Hosted({
  profile,
  api,
  place,
  url,
}: ProfileProps<ProfileWithSecrets> & { place: Place; url: string }): VNode {
  const [device, setDevice] = useState('');
  const { resolver, resolves, resolver_id, history_days } = profile;
  if (!resolver)
    return (
      <p class="notice warn">This service runs no resolver of its own. Its operator can start one with --filter.</p>
    );
  if (!resolves)
    return (
      <p class="notice warn">
        The service resolves for paid plans only. <a href={href('/account')}>See the plans</a>
      </p>
    );
  const chosen = DEVICES.find((kind) => kind === place.query.device) ?? DEVICES[0];
  const { steps, lacking } = setUpForDevice(
    chosen,
    resolver,
    { resolver_id, link_url: url + linkPathOf(profile) },
    device,
  );
  return (
    <>
      <p class="notice warn">
        With these steps, this service answers the lookups itself. Its provider then sees every name that these devices
        look up{history_days > 0 && `, and keeps the lookups for ${counted(history_days, 'day')}`}.
      </p>
      <Choices<DeviceKind>
        label="Device"
        values={DEVICES}
        chosen={chosen}
        onChoose={(kind) => setFilter(place, 'device', kind)}
      />
      {lacking && <p class="notice warn">{lacking}</p>}
      {chosen === 'Router' ? (
        <LinkedAddress profile={profile} api={api} />
      ) : (
        !lacking && (
          <Optional
            label="The device's name"
            hint="Alerts and the Activity page show it."
            placeholder="Sales laptop"
            maxLength={63}
            value={device}
            onInput={(event) => setDevice(event.currentTarget.value)}
          />
        )
      )}
      {chosen === 'macOS and iOS' && !lacking && (
        <>
          <p>
            Download this in Safari on the device, and open it. Then install it under Settings, General, Device
            Management. It is not signed, and the device will say so.
          </p>
          <div class="buttons">
            <a class="button primary" href={href(`/resolver/apple/${resolver_id}`, { device: device.trim() })}>
              Download the configuration profile
            </a>
          </div>
        </>
      )}
      <Steps steps={steps} />
    </>
  );
}

/**
 * Keeps only the path of the link. Without --public-url, the host in the server's URL may not work for this browser.
 */
function linkPathOf({ link_url }: ProfileWithSecrets): string {
  return link_url.slice(link_url.indexOf('/resolver/link/'));
}

function LinkedAddress({ profile, api }: ProfileProps<ProfileWithSecrets>): VNode {
  const { id, linked, clients } = profile;
  const link = (): Promise<unknown> => changing(() => send(linkPathOf(profile), { method: 'POST' }));
  return (
    <>
      <p>
        A router is known by its public address.{' '}
        {clients.length > 0 && `The operator has set ${clients.join(', ')} for this profile. `}
        {linked ? (
          <>
            <Name>{linked.address}</Name> is linked, and the link lapses <Time at={linked.expires_at} />.
          </>
        ) : (
          clients.length === 0 && 'Open this page from behind the router, and link its address first.'
        )}
      </p>
      <div class="buttons">
        <Action primary={!linked && clients.length === 0} onClick={link}>
          Link the address I am calling from
        </Action>
        {linked && <Action onClick={() => api.operate('profiles unlink', { id })}>Unlink</Action>}
      </div>
    </>
  );
}
