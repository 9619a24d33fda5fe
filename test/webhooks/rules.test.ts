import { expect, test } from 'vitest';
import { DAY, HOUR, SECOND } from '../../src/core/time.js';
import { retryWait } from '../../src/core/webhook.js';
import { isOnInternet } from '../../src/operations/webhooks/destination.js';

// These only judge texts. Nothing is looked up or contacted.
test('no special range counts as the internet, however it is wrapped', () => {
  const special = `0.0.0.0 10.1.2.3 100.64.0.1 127.9.9.9 169.254.7.7 172.31.0.1 192.0.0.8 192.168.1.1 198.18.0.1
    203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 ::10.1.2.3 ::ffff:10.1.2.3 ::ffff:0:a01:203 64:ff9b::a01:203
    2002:a01:203:: 2001::1 2001:db8::1 fc00::1 fe80::1 fe80::1%eth0 fec0::1 ff02::1 4000::1 nonsense`;
  expect(special.split(/\s+/).filter(isOnInternet)).toEqual([]);
  for (const address of ['11.1.2.3', '172.32.0.1', '::ffff:11.1.2.3', '2a00::1'])
    expect(isOnInternet(address)).toBe(true);
});

test('retries start within 10 seconds, back off, and end after about three days', () => {
  const waits = Array.from({ length: 100 }, (_, at) => retryWait(at + 1, '', 0)).filter(Boolean);
  expect(waits[0]).toBeLessThan(9 * SECOND);
  expect(waits).toEqual(waits.toSorted((a, b) => a - b));
  expect(waits.reduce((sum, wait) => sum + wait) / DAY).toBeCloseTo(3, 1);
});

test('Retry-After, in either form, lengthens a wait up to a day, and never shortens it', () => {
  const asked = ['3600', new Date(2 * HOUR).toUTCString(), '9'.repeat(400), '0', 'soon'];
  expect(asked.map((text) => retryWait(1, text, 0))).toEqual([HOUR, 2 * HOUR, DAY, 3 * SECOND, 3 * SECOND]);
});
