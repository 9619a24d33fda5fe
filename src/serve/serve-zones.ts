import { hostAndPort } from '../core/endpoint.js';
import { reachableEndpoint } from '../dns/transport/machine-addresses.js';
import type { Dependencies } from '../jobs/dependencies.js';
import type { Publisher } from '../publish/publisher.js';
import { Zones } from '../publish/zones/zones.js';
import { updateState } from '../store/state.js';
import type { Store } from '../store/store.js';
import type { Services } from './http/services.js';

export interface ZoneSettings {
  dns?: string;
  dnsPublic?: string;
}

/** Starts the zone server if one is configured, and stores its address for the profiles' set-up instructions. */
export async function serveZones(
  store: Store,
  publisher: Publisher,
  { dns, dnsPublic }: ZoneSettings,
  ownUrl: string,
  dependencies: Dependencies,
): Promise<(NonNullable<Services['dns']> & { stop(): Promise<void> }) | undefined> {
  const zones = new Zones(store, publisher, dependencies.clock);
  const dnsAt = dns ? (dnsPublic ?? (await reachableEndpoint(dns, ownUrl))) : '';
  const server = dns
    ? await (await import('../dns/zones/server.js')).startZoneServer(zones, dns, dependencies, hostAndPort(dnsAt)[0])
    : undefined;
  if (dnsAt !== publisher.replica.state.dnsAt) await store.write((session) => updateState(session, { dnsAt }));
  return server && { stop: () => server.stop(), counts: () => server.counts(), secondaries: () => zones.secondaries() };
}
