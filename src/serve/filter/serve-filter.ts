import { isWildcard } from '../../core/address.js';
import { urlHostOf } from '../../core/endpoint.js';
import { MINUTE, SECOND } from '../../core/time.js';
import type { FilterFlags } from '../../dns/resolver/filter-settings.js';
import { reachableAddress } from '../../dns/transport/machine-addresses.js';
import type { Dependencies } from '../../jobs/dependencies.js';
import { updateState } from '../../store/state.js';
import type { EndpointSettings } from './endpoints.js';
import { endpointsOf } from './endpoints.js';
import { dropUnusedHistories } from './histories.js';
import type { NodeFilter, NodeFilterParts } from './node-filter.js';

export interface FilterSettings extends FilterFlags, EndpointSettings {
  host: string;
  data: string;
}

/** Starts the node's resolver if it has one, and notes where it is for the profiles' set-up steps. */
export async function serveFilter(
  filter: NodeFilter | undefined,
  settings: FilterSettings,
  { ingest, live, serviceUrl }: NodeFilterParts,
  dependencies: Dependencies,
): Promise<void> {
  const { clock, jobs, log } = dependencies;
  const endpoints = filter && (await endpointsOf(filter.settings, settings, serviceUrl));
  if (filter?.settings.tls && !endpoints?.tls)
    log.warn(
      'DoT needs the resolver id in the server name, so the certificate must have a wildcard name, such as *.dns.example.org.',
    );
  const link = new URL(serviceUrl);
  // The link in a blocked answer is opened on other machines, where the service's loopback address means nothing.
  if (filter && !settings.publicUrl && isWildcard(settings.host))
    link.hostname = urlHostOf(await reachableAddress(serviceUrl, settings.host === '::'));
  await filter?.start({ ingest, live, serviceUrl: link.href.replace(/\/$/, '') }, dependencies);
  const resolverEndpoints = endpoints ? JSON.stringify(endpoints) : '';
  if (resolverEndpoints !== live.replica.state.resolverEndpoints)
    await ingest.store.write((session) => updateState(session, { resolverEndpoints }));

  // With the resolver on, the history's own thread deletes a removed profile's history at once.
  jobs.every(filter ? MINUTE : 2 * SECOND, 'deleting unused histories', () =>
    dropUnusedHistories(settings.data, live.replica, clock()),
  );
}
