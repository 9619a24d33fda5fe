import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { DEVICE_TEST_ZONE } from '../../../src/contract/device-set-up.js';
import { Action } from '../../parts/toasts.js';
import type { ProfileProps } from './props.js';

const TRIES = 8;
const GAP = 500;

const RESULTS = {
  testing: ['', 'Testing…'],
  protected: ['good', 'This device is protected. Its lookups go through this profile.'],
  unprotected: [
    'bad',
    "This device is not protected by this profile. If you have just set it up, reconnect it to the network. A VPN, iCloud Private Relay or the browser's own secure DNS also sends lookups elsewhere.",
  ],
} as const;

/**
 * Has this browser look up a random name, and asks the service whether one of the profile's resolvers saw the lookup.
 */
export function DeviceTest({ profile: { id }, api }: ProfileProps): VNode {
  const [result, setResult] = useState<keyof typeof RESULTS>();

  async function isProtected(): Promise<boolean> {
    const code = [...crypto.getRandomValues(new Uint8Array(8))]
      .map((byte) => byte.toString(16).padStart(2, '0'))
      .join('');
    // The name doesn't exist, so only the lookup happens.
    fetch(`https://${code}.${DEVICE_TEST_ZONE}/`, { mode: 'no-cors', credentials: 'omit' }).catch(() => undefined);
    for (let tries = 0; tries < TRIES; tries++) {
      await new Promise((resolve) => setTimeout(resolve, GAP));
      if ((await api.read('profiles test', { id, code })).seen) return true;
    }
    return false;
  }

  async function test(): Promise<void> {
    setResult('testing');
    setResult((await isProtected().finally(() => setResult(undefined))) ? 'protected' : 'unprotected');
  }

  return (
    <div class="buttons">
      <Action onClick={test}>Is this device protected?</Action>
      <div role="status">{result && <p class={`notice ${RESULTS[result][0]}`}>{RESULTS[result][1]}</p>}</div>
    </div>
  );
}
