import { readFileSync } from 'node:fs';
import { corpus } from './needs.js';
import { web } from './web.js';

const PROTECTION = ['url-shortener', 'dynamic-dns', 'cloudflare', 'fastly', 'akamai', 'sinkholes', 'parking-domain'];

const COPIES = {
  crux: 'protection/crux-202607.csv.gz',
  ...Object.fromEntries(PROTECTION.map((name) => [name, `protection/${name}.json`])),
  // The corpus has no copy of CERT Polska's list; this one has the same shape.
  'cert-polska': 'feeds/phishing-database-active2.txt',
  shadowwhisperer: 'feeds/shadowwhisperer-malware.txt',
  infoblox: 'feeds/infoblox-combined.csv',
  'echap-stalkerware': 'feeds/echap-stalkerware.txt',
  'matomo-referrer-spam': 'feeds/referrer-spam-matomo.txt',
  tweetfeed: 'feeds/tweetfeed-week.csv',
  'tor-exits': 'addresses/tor_exits.txt',
  'known-scanners': 'addresses/shadowwhisperer-Scanners.csv.gz',
  'shadowwhisperer-scanners': 'addresses/shadowwhisperer-Scanners.csv.gz',
  'shadowwhisperer-threats': 'addresses/shadowwhisperer-Threats.csv.gz',
  'et-compromised': 'addresses/et_compromised.txt',
  ipsum: 'addresses/ipsum-full.txt.gz',
  'spamhaus-drop': 'addresses/spamhaus_drop_v4.json',
  'spamhaus-drop-v6': 'addresses/spamhaus_drop_v6.json',
  cins: 'addresses/cins_ci-badguys.txt',
  'blocklist-de': 'addresses/blocklist_de_all.txt',
  dshield: 'addresses/dshield_block.txt',
};

const warningList = (...list) => JSON.stringify({ name: 'Made up', type: 'cidr', list });

/** The feeds that the corpus has no copy of, made up in their real shapes. */
const MADE_UP = {
  'public-dns-v4': warningList('192.0.2.53/32'),
  'public-dns-v6': warningList('2001:db8::53/128'),
  googlebot: warningList('192.0.2.64/27'),
  'amazon-aws': warningList('192.0.2.128/27'),
  'google-gcp': warningList('192.0.2.160/27'),
  'microsoft-azure': warningList('192.0.2.192/27'),
  iptoasn: '198.51.100.0\t198.51.100.255\t64496\tNL\tEXAMPLE-NET\n203.0.113.0\t203.0.113.255\t0\tNone\tNot routed\n',
  ipthreat: '# Format: IP # ThreatLevel Timestamp CountryCode\n198.51.100.9 # 100 2026-08-08T00:00:00Z NL\n',
};

/** A mirror of the catalogue on loopback. */
export function catalogueMirror() {
  const copies = Object.entries(COPIES).map(([name, path]) => [name, readFileSync(corpus(path))]);
  return web(Object.fromEntries([...copies, ...Object.entries(MADE_UP)].map(([name, body]) => [`/${name}`, body])));
}
