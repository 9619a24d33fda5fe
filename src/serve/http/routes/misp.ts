import { NoQuery } from '../../../contract/common.js';
import { KINDS } from '../../../core/kinds/index.js';
import type { Kind } from '../../../core/kinds/kind.js';
import { Refusal } from '../refusal.js';
import { JSON_TYPE, type Route } from '../route.js';
import { streamed } from '../send-pieces.js';

const COMMON = { method: 'GET', access: 'sharing', query: NoQuery, response: 'application/json' } as const;

function feedRoutes({ name: kind, sharing: { mispFolder, nouns } }: Kind): Route[] {
  const base = `/misp/${mispFolder}`;
  return [
    {
      ...COMMON,
      path: `${base}manifest.json`,
      summary: `The events of the MISP feed of ${nouns}, and when each last changed`,
      handle: ({ views }) => ({ type: JSON_TYPE, body: streamed(views.mispManifest(kind)) }),
    },
    {
      ...COMMON,
      path: `${base}hashes.csv`,
      summary: `The MD5 of each of the listed ${nouns}, and its event, for MISP's cache`,
      response: 'text/csv',
      handle: ({ views, request }) => ({
        type: 'text/csv; charset=utf-8',
        body: streamed(request.method === 'HEAD' ? [] : views.mispHashes(kind)),
      }),
    },
    {
      ...COMMON,
      path: `${base}:event`,
      params: { event: 'A UUID from the manifest, and `.json`.' },
      summary: 'One MISP event, of 1,000 threats at most',
      description: 'A threat that has ended stays in it for 90 days, marked `deleted`.',
      async handle({ views, params: { event = '' } }): Promise<string> {
        const file = event.endsWith('.json') ? await views.mispEvent(kind, event.slice(0, -'.json'.length)) : undefined;
        if (!file) throw new Refusal(404, `There is no such event; ${base}manifest.json lists them`);
        return JSON.stringify(file);
      },
    },
  ];
}

export const MISP_ROUTES: Route[] = Object.values(KINDS).flatMap(feedRoutes);
