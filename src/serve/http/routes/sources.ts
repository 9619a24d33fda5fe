import { NoQuery } from '../../../contract/common.js';
import { Credits } from '../../../contract/sources.js';
import { CATALOGUE } from '../../../feeds/catalogue.js';
import type { Route } from '../route.js';

export const sources: Route<typeof NoQuery> = {
  method: 'GET',
  path: '/v1/sources',
  access: 'anyone',
  summary: "Credit for the catalogue feeds behind the caller's list",
  query: NoQuery,
  response: Credits,

  handle({ views }): string {
    const used = views.sourceNames();
    const data = CATALOGUE.filter(({ name }) => used.includes(name)).map(
      ({ name, title, protects, credit, terms, homepage }) => ({
        name,
        title,
        role: protects ? 'protection' : 'threats',
        credit,
        licence: terms,
        homepage,
      }),
    );
    return JSON.stringify({
      data,
      changes: 'Entries are reduced to host names, filtered and merged with other sources.',
    } satisfies Credits);
  },
};
