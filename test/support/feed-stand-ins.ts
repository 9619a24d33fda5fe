import { ADDRESS_FEEDS } from '../../src/feeds/catalogue-addresses.js';
import { CATALOGUE } from '../../src/feeds/catalogue-entries.js';

function bodyOf({ name, protects, columns }) {
  if (protects === 'network') return '198.51.100.0\t198.51.100.255\t64496\tNL\tEXAMPLE-NET\n';
  if (protects) return protects === 'address' ? '198.51.100.0/24\n' : `${name}.example.org\n`;
  if (ADDRESS_FEEDS.some((feed) => feed.name === name)) return 'ip,type\n203.0.113.7,exploit\n';
  return columns
    ? '2026-12-25,user,domain,feed.test,#phishing,https://posts.example/1\n'
    : 'domain,type\nfeed.test,malware\n';
}

/** A made-up body for each feed of the catalogue, under the path that `--catalogue-mirror` asks for. */
export const FEED_STAND_INS = Object.fromEntries(CATALOGUE.map((feed) => [`/${feed.name}`, bodyOf(feed)]));
