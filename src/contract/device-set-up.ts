import type { ResolverEndpoints } from '../core/endpoint.js';
import { hostAndPort } from '../core/endpoint.js';
import type { Step } from './set-up.js';

export { DEVICE_TEST_ZONE } from '../core/test-names.js';

export const DEVICES = ['Router', 'Windows', 'macOS and iOS', 'Android', 'Firefox', 'Chrome'] as const;
export type DeviceKind = (typeof DEVICES)[number];

/** A DNS label has 63 characters, of which the resolver id and a hyphen take 25. */
const LONGEST_DEVICE_LABEL = 38;

/** A profile's DoH URL and DoT server name, with the device's name in them if it has one. */
export function encryptedAddressesOf(
  endpoints: ResolverEndpoints | null,
  resolverId: string,
  device: string = '',
): { https: string | null; tls: string | null } {
  // A device name of only dots, such as `..`, would be read as a relative step in the URL's path.
  const name = device.trim().replace(/^\.+$/, '').toWellFormed();
  const label = name
    .toLowerCase()
    .replace(/[^a-z\d]+/g, '-')
    .slice(0, LONGEST_DEVICE_LABEL)
    .replace(/^-|-$/g, '');
  return {
    https: endpoints?.https ? `${endpoints.https}/${resolverId}${name && `/${encodeURIComponent(name)}`}` : null,
    tls: endpoints?.tls ? `${label && `${label}-`}${resolverId}.${endpoints.tls}` : null,
  };
}

export interface DeviceSetUp {
  steps: Step[];
  /** Why this kind of device can't use the service, if it can't. */
  lacking?: string;
}

const NO_DOH =
  'This needs DNS over HTTPS, and the service has no HTTPS address. The operator can add a TLS proxy or --filter-https.';

/** Returns what to enter on a device so that it uses the server's resolver with a profile's list. */
export function setUpForDevice(
  kind: DeviceKind,
  endpoints: ResolverEndpoints,
  profile: { resolver_id: string; link_url: string },
  device: string,
): DeviceSetUp {
  const [address, port] = hostAndPort(endpoints.plain);
  const { https, tls } = encryptedAddressesOf(endpoints, profile.resolver_id, device);
  const doh = (words: string, before: Step[] = []): DeviceSetUp =>
    https ? { steps: [...before, { place: 'the DoH address', words, lines: https }] } : { steps: [], lacking: NO_DOH };
  switch (kind) {
    case 'Router':
      return {
        steps: [
          {
            place: "the router's DNS server",
            words: `In the router's internet or WAN settings, make this the only DNS server.${port === '53' ? '' : ` The router must be able to use port ${port} for it.`} A second server would let lookups past the filter.`,
            lines: address,
          },
          {
            place: 'renewing the link',
            words:
              'A linked address lapses after 7 days. Have the router, or any machine behind it, run this every hour. It also follows a change of address. The line holds a secret.',
            lines: `curl -${address.includes(':') ? 6 : 4} -X POST ${profile.link_url}`,
          },
        ],
      };
    case 'Windows':
      return doh(
        'Set DNS over HTTPS to "On (manual template)", paste this as the template, and leave "Fallback to plaintext" off.',
        [
          {
            place: 'Preferred DNS',
            words: `In Windows 11, open Settings, Network & internet, and your connection's hardware properties. Edit the DNS server assignment, choose Manual, turn on IPv${address.includes(':') ? 6 : 4}, and enter this as the preferred DNS.`,
            lines: address,
          },
        ],
      );
    case 'macOS and iOS':
      return https || tls?.includes(':') === false ? { steps: [] } : { steps: [], lacking: NO_DOH };
    case 'Android':
      if (!tls || tls.includes(':'))
        return {
          steps: [],
          lacking:
            'Android needs DNS over TLS on port 853. The operator can add --filter-tls with a wildcard certificate. Until then, set up Chrome on the device.',
        };
      return {
        steps: [
          {
            place: 'Private DNS',
            words:
              'Open Settings, Network & internet, Private DNS. Choose "Private DNS provider hostname", and enter this.',
            lines: tls,
          },
        ],
      };
    case 'Firefox':
      return doh(
        'Open Settings, Privacy & Security, DNS over HTTPS. Choose Max Protection and the provider Custom, and paste this. With less protection, Firefox asks another resolver for a name that was blocked.',
      );
    case 'Chrome':
      return doh(
        'Open Settings, Privacy and security, Security. Turn on "Use secure DNS", choose "Add custom DNS service provider", and paste this.',
      );
  }
}
