import { Failure } from '../../core/failure.js';
import { GENERATION_HEADER, TAXII_TYPE } from '../../core/sharing.js';
import { isObject, type JsonObject, objectsIn, textOf } from '../../formats/documents/json/values.js';
import { isTaxii20, SPEAKS_TAXII_20, StatusFailure } from '../fetch-fault.js';
import { downloadPatiently, jsonIn, type Requests } from './requests.js';

const PAGE_SIZE = 1000;
const MOST_PAGES = 100_000;
const ENVELOPE_KEYS = /^(?:objects|more|next|x_\w+)$/;

export interface TaxiiPage {
  objects: JsonObject[];
  /** The page's X-TAXII-Date-Added-Last header, if the server sent one. */
  last: string | null;
  generation: string | null;
}

/** An error that is sent with a 200 must not pass for an empty collection. */
function isEnvelope(value: unknown): value is JsonObject {
  return (
    isObject(value) && (Array.isArray(value.objects) || Object.keys(value).every((key) => ENVELOPE_KEYS.test(key)))
  );
}

/** A server that answers 406 or 415 to a TAXII 2.1 request for a collection speaks an older version. */
function explainVersion(error: unknown): never {
  const refusesVersion = error instanceof StatusFailure && (error.status === 406 || error.status === 415);
  throw refusesVersion ? new Failure(`The server answered ${error.status}: ${SPEAKS_TAXII_20}.`) : error;
}

/** Yields the pages of a collection's objects or manifest that were added after a date. The URL's filters are kept. */
export async function* taxiiPages(
  collection: URL,
  after: string | undefined,
  requests: Requests,
  endpoint: 'objects' | 'manifest' = 'objects',
): AsyncGenerator<TaxiiPage> {
  const url = new URL(collection);
  url.pathname = url.pathname.replace(/(?:\/objects)?\/?$/, `/${endpoint}/`);
  const query = url.searchParams;
  if (!query.has('limit')) query.set('limit', `${PAGE_SIZE}`);
  if (after) query.set('added_after', after);
  // Some servers give the same `next` for every page, so only the same page twice shows a loop.
  const seen = new Set<string>();

  for (;;) {
    const body = await downloadPatiently(url, { ...requests, accept: TAXII_TYPE }).catch(explainVersion);
    const envelope = body && (await jsonIn(body, "The server's page"));
    if (isTaxii20(body?.header('content-type') ?? null))
      throw new Failure(`The server can't be followed: ${SPEAKS_TAXII_20}.`);
    if (!body || !isEnvelope(envelope))
      throw new Failure("The server's answer is not a TAXII 2.1 envelope; check the collection's address.");
    if (seen.size === seen.add(body.digest).size || seen.size > MOST_PAGES)
      throw new Failure("The server's pages never end: it repeats one, or has more than 100,000.");
    // On an empty page the header may be there with no date in it.
    const last = /^\d{4}-\d\d-\d\d.*/.exec(body.header('x-taxii-date-added-last') ?? '')?.[0] ?? null;
    yield { objects: objectsIn(envelope.objects), last, generation: body.header(GENERATION_HEADER.toLowerCase()) };

    if (envelope.more !== true) return;
    const next = textOf(envelope.next);
    if (next) query.set('next', next);
    else if (last) {
      query.delete('next');
      query.set('added_after', last);
    } else throw new Failure('The server has more pages, but gives neither "next" nor X-TAXII-Date-Added-Last.');
  }
}
