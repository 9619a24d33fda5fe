import { canonicalAddress, isLoopback } from '../../core/address.js';
import { endpoint, hostAndPort } from '../../core/endpoint.js';
import { MINUTE, SECOND } from '../../core/time.js';
import type { FilterFlags } from '../../dns/resolver/filter-settings.js';
import type { ResolverThreadSettings } from '../../dns/resolver/resolver-thread.js';
import { reachableEndpoint } from '../../dns/transport/machine-addresses.js';
import type { Dependencies } from '../../jobs/dependencies.js';
import { updateState } from '../../store/state.js';
import type { BlockPagePort } from './block-page.js';
import type { EndpointSettings } from './endpoints.js';
import { endpointsOf } from './endpoints.js';
import { dropUnusedHistories } from './histories.js';
import type { NodeFilter, NodeFilterParts } from './node-filter.js';

export interface FilterSettings extends FilterFlags, EndpointSettings {
  host: string;
  data: string;
}

/**
 * Chooses the base URL for the links in blocked answers. Other machines open those links, so a loopback address won't
 * work.
 */
async function urlForLinks(
  { plain }: ResolverThreadSettings,
  { publicUrl, host }: FilterSettings,
  serviceUrl: string,
  blockPage: BlockPagePort,
): Promise<string> {
  if (publicUrl) return publicUrl;
  const isLocalOnly = (address: string): boolean =>
    address === 'localhost' || isLoopback(canonicalAddress(address) ?? '0.0.0.0');
  const [filterHost] = hostAndPort(plain);
  const port = Number(new URL(serviceUrl).port || 80);
  if (!isLocalOnly(host) || isLocalOnly(filterHost))
    return `http://${await reachableEndpoint(endpoint(host, port), serviceUrl)}`;
  await blockPage.open(filterHost, port);
  return `http://${await reachableEndpoint(endpoint(filterHost, blockPage.port), serviceUrl)}`;
}

/** Starts the node's resolver if it has one, and stores its addresses for the profiles' set-up instructions. */
export async function serveFilter(
  filter: NodeFilter | undefined,
  settings: FilterSettings,
  { ingest, live, serviceUrl, blockPage }: NodeFilterParts & { blockPage: BlockPagePort },
  dependencies: Dependencies,
): Promise<void> {
  const { clock, jobs, log } = dependencies;
  const endpoints = filter && (await endpointsOf(filter.settings, settings, serviceUrl));
  if (filter?.settings.tls && !endpoints?.tls)
    log.warn(
      'DoT needs the resolver id in the server name, so the certificate must have a wildcard name, such as *.dns.example.org.',
    );
  const linkUrl = filter && (await urlForLinks(filter.settings, settings, serviceUrl, blockPage));
  await filter?.start({ ingest, live, serviceUrl: linkUrl ?? serviceUrl }, dependencies);
  const resolverEndpoints = endpoints ? JSON.stringify(endpoints) : '';
  if (resolverEndpoints !== live.replica.state.resolverEndpoints)
    await ingest.store.write((session) => updateState(session, { resolverEndpoints }));

  // With the resolver on, this job can run less often, because the history thread deletes a removed profile's history.
  jobs.every(filter ? MINUTE : 2 * SECOND, 'deleting unused histories', () =>
    dropUnusedHistories(settings.data, live.replica, clock()),
  );
}
