import { hash } from 'node:crypto';
import { canonicalAddress } from '../../core/address.js';
import type { Report } from '../../core/claim.js';
import type { NetworkRow } from '../../core/networks.js';
import { words } from '../../core/text.js';
import { THREAT_TYPES, type ThreatType } from '../../core/threat.js';
import { MINUTE, SECOND } from '../../core/time.js';
import { URL_START } from '../../core/url.js';

export const TICK: number = 3 * SECOND;

const STEMS: Record<ThreatType, string[]> = {
  phishing: words('secure-login account-verify parcel-fee wallet-restore tax-refund'),
  malware: words('free-codec driver-update invoice-viewer cracked-games pdf-converter'),
  botnet: words('sync-node beacon-relay panel-gate task-queue stat-collect'),
  exploit: words('ad-rotator plugin-check font-loader frame-cdn browser-patch'),
  crawler: words('seo-traffic rank-boost best-visitors link-harvest price-scrape'),
};
const FAMILIES: Record<ThreatType, string[]> = {
  phishing: words('MockKit SamplePhish'),
  malware: words('DemoStealer MockLoader'),
  botnet: words('SampleBot DemoRAT'),
  exploit: words('MockEK'),
  crawler: [],
};
const NETWORKS = ['192.0.2.', '198.51.100.', '203.0.113.', '2001:db8::'];

/** The sandbox's report at one tick of the clock: the same on every node and after every restart. */
export function madeUpReport(tick: number, type: ThreatType | undefined): Report {
  const [kind = 0, stem = 0, network = 0, host = 0, strength = 0, age = 0] = hash('sha256', `${tick}`, 'buffer');
  const chosen = type ?? THREAT_TYPES[kind % THREAT_TYPES.length] ?? 'malware';
  return {
    subject: `${STEMS[chosen][stem % STEMS[chosen].length]}-${tick.toString(36)}.${tick % 7 < 4 ? 'test' : 'example'}`,
    type: chosen,
    confidence: 0.65 + (strength % 36) / 100,
    firstSeen: tick * TICK - age * MINUTE,
    context: {
      families: FAMILIES[chosen].filter((_, at, all) => at === host % all.length),
      tags: ['sandbox', STEMS[chosen][stem % STEMS[chosen].length] ?? ''],
      references: [`https://reports.example/${tick.toString(36)}`],
    },
    addresses: [`${NETWORKS[network % NETWORKS.length]}${1 + (host % 20)}`],
  };
}

/** These networks use the AS numbers and address ranges that are reserved for documentation. */
export const MADE_UP_NETWORKS: NetworkRow[] = [
  { first: '192.0.2.0', last: '192.0.2.255', asn: 64_496, name: 'Example Hosting', country: 'NL' },
  { first: '198.51.100.0', last: '198.51.100.255', asn: 64_497, name: 'Example Broadband', country: 'US' },
  { first: '203.0.113.0', last: '203.0.113.255', asn: 64_498, name: 'Example Cloud', country: 'SG' },
  {
    first: '2001:db8::',
    last: '2001:db8:ffff:ffff:ffff:ffff:ffff:ffff',
    asn: 64_499,
    name: 'Example Transit',
    country: 'DE',
  },
];

/**
 * Returns reports of a URL and an address to go with a tick's report. `serial` counts the ticks that get an IPv4
 * address, and is undefined for the ticks that get an IPv6 address.
 */
export function madeUpOthers(tick: number, report: Report, serial: number | undefined): Report[] {
  // There are enough IPv4 addresses that none is reused while its previous listing is still active.
  const address =
    serial === undefined
      ? `2001:db8:1::${(tick >>> 16).toString(16)}:${(tick & 0xffff).toString(16)}`
      : `${NETWORKS[serial % 3]}${32 + (Math.floor(serial / 3) % 220)}`;
  const url = `${URL_START}files.example/${tick.toString(36)}/${report.type === 'phishing' ? 'login.html' : 'setup.exe'}`;
  return [url, canonicalAddress(address) ?? address].map((subject) => ({ ...report, subject, addresses: undefined }));
}
