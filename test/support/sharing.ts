import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect } from 'vitest';
import { HOUR, MINUTE } from '../../src/core/time.js';
import { pullFeed } from '../../src/feeds/pull.js';
import { subscribe } from '../../src/feeds/subscriptions.js';
import { withdrawSource } from '../../src/ingest/sources.js';
import { findSource } from '../../src/store/sources.js';
import { corpus } from './needs.js';
import { service } from './service.js';

export const COLLECTION = '/taxii2/root/collections/threats/';
export const WAYS = { TAXII: COLLECTION, MISP: '/misp/manifest.json' };
export const MARKINGS = {
  clear: 'marking-definition--613f2e26-407d-48c7-9eca-b8e91df99dc9',
  green: 'marking-definition--34098fce-860f-48ae-8e50-ebd3cc5e41da',
  amber: 'marking-definition--f88d31f6-486f-44da-b317-01333bde0b82',
  strict: 'marking-definition--939a9414-2ddd-4d32-a0cd-375ea402b003',
  red: 'marking-definition--5e57c739-391a-4eb3-b6be-7d15ca92d5ed',
};

/** A service with a public key, `operator`, and an internal one, `insider`. */
export async function sharingService(settings = {}) {
  const at = await service(settings);
  const insider = (await at.key('pro', 'live', 'inside@example.org')).secret;
  await at.account('inside@example.org', { audience: 'internal' });

  async function get(path, key = at.operator, init = {}) {
    const answer = await at.call(path, key, init);
    return { ...answer, body: JSON.parse(answer.text) };
  }

  /** Every object that was added after a date, and the date to ask with next time. */
  async function objects({ after = '', key = at.operator, limit = 1000 } = {}) {
    const found = [];
    for (let next = '', more = true; more; ) {
      const { body, headers } = await get(
        `${COLLECTION}objects/?limit=${limit}&added_after=${after}&next=${next}`,
        key,
      );
      found.push(...(body.objects ?? []));
      after = headers['x-taxii-date-added-last'] ?? after;
      ({ more = false, next } = body);
    }
    return { found, after };
  }

  async function events(key = at.operator) {
    const found = [];
    for (const uuid of Object.keys((await get(WAYS.MISP, key)).body))
      found.push((await get(`/misp/${uuid}.json`, key)).body.Event);
    return found;
  }

  return {
    ...at,
    insider,
    get,
    objects,
    events,
    withdraw: async (name) => withdrawSource(at.ingest, await findSource(at.store, name)),
    /** Gives the way to pull. The server's own schedule is put off, so that the test alone does. */
    async follow(other, way, key = other.operator, path = WAYS[way]) {
      const name = `${way}-${new URL(other.url()).port}`;
      const feed = { name, url: other.url() + path, header: `Authorization: Bearer ${key}`, interval: 1e6 * HOUR };
      await subscribe(at.ingest, [{ ...feed, type: null, protects: null, recentOnly: 0, restricted: false }], {
        delay: feed.interval,
      });
      return () => pullFeed(at.ingest, name, { timeout: MINUTE });
    },
  };
}

let schemas: Ajv2020 | undefined;

/** Checks STIX objects and bundles against OASIS's JSON schemas. */
export function expectValidStix(objects) {
  const root = corpus('standards/stix2.1-schemas');
  const read = (file) => JSON.parse(readFileSync(join(root, file), 'utf8'));
  schemas ??= new Ajv2020({
    strict: false,
    unicodeRegExp: false,
    validateFormats: false,
    schemas: readdirSync(root, { recursive: true })
      .filter((file) => file.endsWith('.json'))
      .map(read),
  });
  expect(objects.length).toBeGreaterThan(0);
  for (const object of objects) {
    schemas.validate(read(`${object.type === 'indicator' ? 'sdos' : 'common'}/${object.type}.json`).$id, object);
    expect(schemas.errors, JSON.stringify(object)).toBeNull();
  }
}

export const numbered = (count, ending = 'test') =>
  Array.from({ length: count }, (_, number) => `n${number}.${ending}`);

/** One of each kind of entry, for `add`. */
export const MIXED = [
  'domain,type,confidence,family,tags,reference,valid_until,tlp',
  'plain.test,phishing,,,,,,',
  'rich.test,malware,1,Vidar,"c2,benign",https://reports.example/vidar;1,2031-01-01T00:00:00Z,',
  'green.test,botnet,,Emotet,,,,green',
  'amber.test,exploit,,,,,,amber',
];
