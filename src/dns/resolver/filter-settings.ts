import { isLoopback, isWildcard } from '../../core/address.js';
import { hostAndPort } from '../../core/endpoint.js';
import { Failure } from '../../core/failure.js';
import { isTooWideToResolveFor, TOO_WIDE_TO_RESOLVE_FOR } from '../../core/resolving.js';
import { machineAddresses } from '../transport/machine-addresses.js';
import type { UpstreamAddress } from '../upstream/address.js';
import { labelOfUpstream } from '../upstream/address.js';
import type { ResolverThreadSettings } from './resolver-thread.js';

/** The flags of the filtering resolver, which `serve` and `sensor` share. */
export interface FilterFlags {
  filter?: string;
  upstream?: UpstreamAddress[];
  localUpstream?: UpstreamAddress[];
  homeNet?: readonly string[];
  onlyHomeNet?: boolean;
  filterRate?: number;
  filterTls?: string;
  filterHttps?: string;
  tlsCert?: string;
  tlsKey?: string;
}

export const USUAL_CLIENT_RATE = 1000;

function refuseSelf(filter: string, upstream: UpstreamAddress): void {
  const [host, port] = hostAndPort(filter);
  const isOwn = isWildcard(host)
    ? isLoopback(upstream.host) || machineAddresses().includes(upstream.host)
    : host === upstream.host;
  if (isOwn && Number(port) === upstream.port)
    throw new Failure(
      `The upstream ${labelOfUpstream(upstream)} is this resolver itself, which would be a forwarding loop; give your router or a public resolver.`,
    );
}

/** Checks the flags against each other. Returns undefined if the resolver is turned off. */
export function resolverSettingsFrom(
  flags: FilterFlags,
  runBy: 'serve' | 'sensor',
): ResolverThreadSettings | undefined {
  const { filter, upstream: upstreams = [], localUpstream: localUpstreams = [], homeNet: homeNets = [] } = flags;
  const { filterTls: tls, filterHttps: https, tlsCert: cert, tlsKey: key } = flags;
  if (!filter) {
    if (upstreams.length + localUpstreams.length === 0 && !tls && !https) return undefined;
    throw new Failure('The filtering resolver needs a place to listen; add --filter 0.0.0.0:53.');
  }
  if (upstreams.length === 0)
    throw new Failure("--filter needs a resolver to forward to; add --upstream with your router's address.");
  if ((tls || https) && !(cert && key))
    throw new Failure('DoT and DoH need a certificate; add --tls-cert and --tls-key.');
  if ((cert || key) && !tls && !https)
    throw new Failure(
      'The certificate is for DoT and DoH; add --filter-tls 0.0.0.0:853 or --filter-https 0.0.0.0:443.',
    );
  const tooWide = homeNets.find(isTooWideToResolveFor);
  if (tooWide) throw new Failure(`--home-net ${tooWide} ${TOO_WIDE_TO_RESOLVE_FOR}`);
  for (const upstream of [...upstreams, ...localUpstreams])
    if (upstream.protocol === 'plain') refuseSelf(filter, upstream);
  return {
    ...{ plain: filter, tls, https, certificate: cert && key ? { cert, key } : undefined, needsIds: runBy === 'serve' },
    ...{ upstreams, localUpstreams, homeNets, clientRate: flags.filterRate ?? USUAL_CLIENT_RATE },
    answersOwnSubnets: !flags.onlyHomeNet && (runBy === 'sensor' || homeNets.length === 0),
  };
}

export function describeResolver({ plain, tls, https, upstreams }: ResolverThreadSettings): string {
  const places = [plain, ...(tls ? [`${tls} (DoT)`] : []), ...(https ? [`${https} (DoH)`] : [])];
  return `Filtering DNS on ${places.join(', ')}, and forwarding to ${upstreams.map(labelOfUpstream).join(', ')}`;
}
