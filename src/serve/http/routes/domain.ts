import { NoQuery } from '../../../contract/common.js';
import { DomainLookup } from '../../../contract/lookups.js';
import { readDomain } from '../read-subject.js';
import type { Route } from '../route.js';

export const domain: Route<typeof NoQuery> = {
  method: 'GET',
  path: '/v1/threats/domain/:name',
  access: 'anyone',
  summary: 'Whether a domain is listed, and on what evidence',
  description: "A listed parent counts, and `threat` is then the parent's. A paid key also gets `ips` and `history`.",
  params: { name: 'A domain, in Unicode or punycode.' },
  query: NoQuery,
  response: DomainLookup,
  handle: async ({ views, params, credential }) =>
    JSON.stringify(await views.domain(readDomain(params.name ?? '', 'name'), credential?.paid)),
};
