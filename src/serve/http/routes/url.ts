import { UrlLookup, UrlQuery } from '../../../contract/lookups.js';
import { readUrl } from '../read-subject.js';
import type { Route } from '../route.js';

export const url: Route<typeof UrlQuery> = {
  method: 'GET',
  path: '/v1/threats/url',
  access: 'anyone',
  summary: 'Whether a URL is listed, and on what evidence',
  description: 'A listed host name counts, and so does an address that is listed as `phishing`, `malware` or `botnet`.',
  query: UrlQuery,
  response: UrlLookup,
  handle: async ({ views, query }) => JSON.stringify(await views.url(readUrl(query.url, 'url'), query.url)),
};
