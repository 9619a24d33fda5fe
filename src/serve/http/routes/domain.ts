import { NoQuery } from '../../../contract/common.js';
import { DomainLookup, RelatedQuery, RelatedThreats } from '../../../contract/lookups.js';
import { readDomain } from '../read-subject.js';
import type { Route } from '../route.js';

export const domain: Route<typeof NoQuery> = {
  method: 'GET',
  path: '/v1/threats/domain/:name',
  access: 'anyone',
  summary: 'Whether a domain is listed, and on what evidence',
  description:
    "A listed parent counts, and `threat` is then the parent's. A paid key also gets `ips`, `campaign` and `history`.",
  params: { name: 'A domain, in Unicode or punycode.' },
  query: NoQuery,
  response: DomainLookup,
  handle: async ({ views, params, credential }) =>
    JSON.stringify(await views.domain(readDomain(params.name ?? '', 'name'), credential?.paid)),
};

export const related: Route<typeof RelatedQuery> = {
  method: 'GET',
  path: '/v1/threats/domain/:name/related',
  access: 'paid',
  summary: 'Listed names that share an address, a campaign or a malware family with a domain',
  description: "A shared address, such as a CDN's, doesn't count. An unlisted name can be related by its campaign.",
  params: { name: 'A domain, in Unicode or punycode.' },
  query: RelatedQuery,
  response: RelatedThreats,
  handle: async ({ views, params, query, response }) =>
    JSON.stringify(await views.related(readDomain(params.name ?? '', 'name'), query.limit, () => !response.destroyed)),
};
