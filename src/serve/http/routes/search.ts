import { parseTime } from '../../../contract/check.js';
import type { AnyThreat } from '../../../contract/common.js';
import { readKinds } from '../../../contract/query.js';
import { SearchPage, SearchQuery } from '../../../contract/search.js';
import type { Search } from '../../../publish/search.js';
import { readRange } from '../read-subject.js';
import { Refusal } from '../refusal.js';
import type { Route } from '../route.js';

export const search: Route<typeof SearchQuery> = {
  method: 'GET',
  path: '/v1/threats/search',
  access: 'paid',
  summary: 'Active threats by part of their value, family, tag or network, newest first',
  description: "Letter case doesn't matter, and `win.vidar` finds `Vidar`.",
  query: SearchQuery,
  response: SearchPage,

  async handle({ views, query: { q, since, after, ip, asn, ...filter }, response }): Promise<string> {
    const wanted: Search = {
      ...filter,
      text: q,
      kinds: readKinds(filter),
      range: ip && readRange(ip, 'ip'),
      asn: asn ? readAsn(asn) : undefined,
      since: since ? readSince(since) : 0,
      before: after ? readAfter(after) : undefined,
    };
    const { data, next } = await views.search(wanted, () => !response.destroyed);
    return JSON.stringify({
      data,
      next: next === null ? null : `s${next}`,
      more: next !== null,
    } satisfies SearchPage<AnyThreat>);
  },
};

function readSince(text: string): number {
  const time = parseTime(text) ?? parseTime(`${text}T00:00Z`);
  if (time !== undefined) return time;
  throw new Refusal(400, 'since must be a time or a date, such as 2026-12-25T09:15:02Z or 2026-12-25; write + as %2B');
}

function readAfter(text: string): number {
  if (/^s\d{1,15}$/.test(text)) return Number(text.slice(1));
  throw new Refusal(400, 'after must be the "next" of an earlier search');
}

function readAsn(text: string): number {
  const digits = /^(?:AS)?(\d{1,10})$/i.exec(text)?.[1];
  if (digits) return Number(digits);
  throw new Refusal(400, 'asn must be the number of an autonomous system, such as 64496 or AS64496');
}
