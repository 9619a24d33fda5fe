import type { TObject } from '@sinclair/typebox';
import { NoQuery } from '../../../contract/common.js';
import { LARGEST_TAXII_PAGE, TaxiiQuery } from '../../../contract/taxii.js';
import { KINDS } from '../../../core/kinds/index.js';
import type { KindName } from '../../../core/kinds/names.js';
import { KIND_NAMES } from '../../../core/kinds/names.js';
import { GENERATION_HEADER, STIX_TYPE, TAXII_TYPE } from '../../../core/sharing.js';
import type { Member, Wanted } from '../../../publish/sharing/taxii.js';
import { Refusal } from '../refusal.js';
import type { Answer, Call, Route } from '../route.js';
import { formatDateAdded, readDateAdded, requireTaxii21, taxiiAnswer } from '../taxii.js';

const ROOT = '/taxii2/root/';
const ONE_COLLECTION = `${ROOT}collections/:collection/`;
const ONE_OBJECT = `${ONE_COLLECTION}objects/:id/`;

/** A collection has the same id on every service, so that the docs can give its full URL. */
function collectionOf(kind: KindName): object {
  const { collection, nouns } = KINDS[kind].sharing;
  const description = `The listed ${nouns} as indicators. One that has ended stays for 90 days, revoked.`;
  return { ...collection, description, can_read: true, can_write: false, media_types: [STIX_TYPE] };
}

function kindIn({ params }: Call<unknown>): KindName {
  const kind = KIND_NAMES.find((name) => {
    const { id, alias } = KINDS[name].sharing.collection;
    return params.collection === id || params.collection === alias;
  });
  if (kind) return kind;
  throw new Refusal(404, `There is no such collection; ${ROOT}collections/ lists them`);
}

const PARAMS: Record<string, string> = {
  collection: `One of ${KIND_NAMES.map((kind) => `\`${KINDS[kind].sharing.collection.alias}\``).join(', ')}, or its id.`,
  id: "The object's id.",
};

function taxiiRoute<Query extends TObject>(
  path: string,
  summary: string,
  query: Query,
  handle: Route<Query>['handle'],
): Route<Query> {
  return {
    method: 'GET',
    path,
    access: 'sharing',
    summary: `TAXII 2.1: ${summary}`,
    params: Object.fromEntries(Object.entries(PARAMS).filter(([name]) => path.includes(`:${name}`))),
    query,
    response: TAXII_TYPE,
    handle(call): ReturnType<Route['handle']> {
      requireTaxii21(call.request.headers.accept);
      return handle(call);
    },
  };
}

/** Gives absolute URLs if the service is sure of its own address, because some clients can't resolve a relative URL. */
function discovery({ request, node: { publicUrl, ownUrl } }: Call<unknown>): Answer {
  const base = publicUrl ?? (new URL(ownUrl()).host === request.headers.host ? ownUrl() : '');
  return taxiiAnswer({ title: 'Reefbell', default: base + ROOT, api_roots: [base + ROOT] });
}

function wantedIn(kind: KindName, query: TaxiiQuery, id: string | undefined): Wanted {
  const { next, added_after: time } = query;
  if (next && !/^\d{1,16}$/.test(next)) throw new Refusal(400, 'next must be the "next" of an earlier page');
  return {
    kind,
    // Some clients change `added_after` while they page, so `added_after` is ignored when `next` is given.
    after: next ? Number(next) : time ? readDateAdded(time) : 0,
    limit: Math.min(query.limit, LARGEST_TAXII_PAGE),
    ids: id ? [id] : query['match[id]']?.split(','),
    types: query['match[type]']?.split(','),
    versions: query['match[version]']?.split(','),
    specVersions: query['match[spec_version]']?.split(','),
  };
}

/** Makes a handler that answers with one page of a collection. `show` formats each member, and `key` names the list. */
function paged(key: string, show: (member: Member) => unknown): Route<typeof TaxiiQuery>['handle'] {
  return async (call) => {
    const {
      views,
      query,
      params: { id },
    } = call;
    const kind = kindIn(call);
    const { members, next } = await views.collection(wantedIn(kind, query, id));
    const [first, last] = [members[0], members.at(-1)];
    if (id && !first && (await views.collection({ kind, after: 0, limit: 1, ids: [id] })).members.length === 0)
      throw new Refusal(404, 'There is no such object in this collection');

    const headers = [GENERATION_HEADER, views.generation];
    if (first && last) {
      headers.push('X-TAXII-Date-Added-First', formatDateAdded(first.dateAdded));
      headers.push('X-TAXII-Date-Added-Last', formatDateAdded(last.dateAdded));
    }
    const paging = { more: next !== undefined, next: next?.toString() };
    return taxiiAnswer(first ? { ...paging, [key]: members.map(show) } : paging.more ? paging : {}, headers);
  };
}

function manifestRecord({ id, dateAdded, version }: Member): object {
  return { id, date_added: formatDateAdded(dateAdded), version, media_type: STIX_TYPE };
}

function refuseWrite(): never {
  throw new Refusal(403, 'This collection is read-only');
}

const objects = paged('objects', (member) => member.object());
const ROOT_INFORMATION = { title: 'Reefbell', versions: [TAXII_TYPE], max_content_length: 1 };

export const TAXII_ROUTES: Route[] = [
  taxiiRoute('/taxii2/', 'discovery', NoQuery, discovery),
  taxiiRoute(ROOT, 'the API root', NoQuery, () => taxiiAnswer(ROOT_INFORMATION)),
  taxiiRoute(`${ROOT}collections/`, 'the collections', NoQuery, () =>
    taxiiAnswer({ collections: KIND_NAMES.map(collectionOf) }),
  ),
  taxiiRoute(ONE_COLLECTION, 'one collection', NoQuery, (call) => taxiiAnswer(collectionOf(kindIn(call)))),
  taxiiRoute(`${ONE_COLLECTION}objects/`, 'indicators, in the order in which they last changed', TaxiiQuery, objects),
  taxiiRoute(`${ONE_COLLECTION}manifest/`, 'their ids and versions', TaxiiQuery, paged('objects', manifestRecord)),
  taxiiRoute(ONE_OBJECT, 'one indicator', TaxiiQuery, objects),
  taxiiRoute(
    `${ONE_OBJECT}versions/`,
    'its latest version',
    TaxiiQuery,
    paged('versions', ({ version }) => version),
  ),
];

/** TAXII defines these write endpoints, and says how a read-only server must refuse them. */
export const TAXII_REFUSALS: Route[] = [
  { ...taxiiRoute(`${ONE_COLLECTION}objects/`, 'adding', NoQuery, refuseWrite), method: 'POST' },
  { ...taxiiRoute(ONE_OBJECT, 'deleting', NoQuery, refuseWrite), method: 'DELETE' },
];
