import { isLoopback } from '../../core/address.js';
import { remember } from '../../core/collections.js';
import { clientOf } from './client.js';
import type { Site } from './events.js';

const QUERIES_KEPT = 5000;
/** Matches a subnet that is a single address (/32 or /128). BIND writes the scope after the prefix length. */
const ONE_ADDRESS = /^(?:([\d.]+)\/32|([\da-f]*:[\da-f:.]+)\/128)(?:\/\d+)?$/;

/**
 * Finds the device behind a forwarder, such as a router, that names the device in an EDNS Client Subnet (RFC 7871).
 * Any sender can write that option, so it is believed only if the sender and the device are both the site's own.
 */
export class ForwardedClients {
  /** A block or a reply is logged without the option, so the device is remembered from the query. */
  private readonly byQuery = new Map<string, string>();

  constructor(private readonly site: Site) {}

  /** `key` is whatever a query and its reply have in common. */
  ofQuery(key: string, sender: string | undefined, subnet: string | undefined): string | undefined {
    const [, four, six] = (subnet && ONE_ADDRESS.exec(subnet)) || [];
    const device = clientOf(four ?? six);
    if (!sender || !device || isLoopback(device) || !this.site.isHome(sender) || !this.site.isHome(device)) {
      this.byQuery.delete(key);
      return sender;
    }
    remember(this.byQuery, key, device, QUERIES_KEPT);
    return device;
  }

  ofReply(key: string, sender: string | undefined, subnet?: string): string | undefined {
    return this.byQuery.get(key) ?? (subnet ? this.ofQuery(key, sender, subnet) : sender);
  }
}
