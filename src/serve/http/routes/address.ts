import { AddressQuery, AddressReputation } from '../../../contract/lookups.js';
import { canonicalAddress } from '../../../core/address.js';
import { Refusal } from '../refusal.js';
import type { Route } from '../route.js';

export const address: Route<typeof AddressQuery> = {
  method: 'GET',
  path: '/v1/threats/ip/:ip',
  access: 'paid',
  summary: "An address's reputation",
  description: 'An address that nothing is known of is a 200 too.',
  params: { ip: 'One IPv4 or IPv6 address, in any spelling.' },
  query: AddressQuery,
  response: AddressReputation,

  async handle({ views, params, query }): Promise<string> {
    const ip = canonicalAddress(params.ip ?? '');
    if (!ip) throw new Refusal(400, 'ip must be one IPv4 or IPv6 address, such as 203.0.113.7 or 2001:db8::7');
    const answer = await views.address(ip);
    return JSON.stringify(query.domains ? { ...answer, domains: answer.domains.map(({ domain }) => domain) } : answer);
  },
};
