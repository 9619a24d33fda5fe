import { X509Certificate } from 'node:crypto';
import type { ResolverEndpoints } from '../../core/endpoint.js';
import { hostAndPort } from '../../core/endpoint.js';
import type { ResolverThreadSettings } from '../../dns/resolver/resolver-thread.js';
import { readKeyPair } from '../../dns/transport/certificate.js';
import { reachableEndpoint } from '../../dns/transport/machine-addresses.js';

export interface EndpointSettings {
  filterPublic?: string;
  publicUrl?: string;
}

function withPort(host: string, place: string, usualPort: string): string {
  const [, port] = hostAndPort(place);
  return port === usualPort ? host : `${host}:${port}`;
}

/**
 * Returns the addresses at which devices reach this node's resolver. The DoT and DoH names come from its certificate.
 */
export async function endpointsOf(
  { plain, tls, https, certificate }: ResolverThreadSettings,
  { filterPublic, publicUrl }: EndpointSettings,
  ownUrl: string,
): Promise<ResolverEndpoints> {
  const altNames = certificate && new X509Certificate((await readKeyPair(certificate)).cert).subjectAltName;
  const names = [...(altNames ?? '').matchAll(/(?:^|, )DNS:([\w*.-]+)/g)].map(([, name = '']) => name);
  const parent = names.find((name) => name.startsWith('*.'))?.slice(2);
  const exact = names.find((name) => name === parent) ?? names.find((name) => !name.startsWith('*'));
  const dohHost = exact ?? (parent && `doh.${parent}`);
  const ownDoh = https && dohHost && `https://${withPort(dohHost, https, '443')}`;
  const dohOrigin = ownDoh || (publicUrl?.startsWith('https:') && publicUrl);
  return {
    plain: filterPublic ?? (await reachableEndpoint(plain, ownUrl)),
    tls: tls && parent ? withPort(parent, tls, '853') : null,
    https: dohOrigin ? `${dohOrigin}/dns-query` : null,
  };
}
