import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { AddressRanges } from '../../src/core/address.js';
import { MINUTE } from '../../src/core/time.js';
import { ADDRESS_FEEDS } from '../../src/feeds/catalogue-addresses.js';
import { pullFeed } from '../../src/feeds/pull.js';
import { chooseFromCatalogue, subscribe, subscriptionTo } from '../../src/feeds/subscriptions.js';
import { catalogueMirror } from '../support/catalogue.js';
import { corpus, lacksCorpus } from '../support/needs.js';
import { service } from '../support/service.js';
import { START } from '../support/world.js';

const text = (path) => readFileSync(corpus(path), 'utf8');

/** A service at the date of the corpus's copies, with some of the catalogue's feeds. */
async function withFeeds(isWanted) {
  const [at, mirror] = [await service(), await catalogueMirror()];
  at.pass(Date.parse('2026-08-22T12:00:00Z') - START);
  const feeds = ['recommended', 'own-network'].flatMap(chooseFromCatalogue).filter(isWanted);
  await subscribe(
    at.ingest,
    feeds.map((feed) => subscriptionTo(feed, mirror.url)),
    { delay: 1e6 * MINUTE },
  );
  for (const { name } of feeds) await pullFeed(at.ingest, name, { timeout: 4 * MINUTE });
  async function shareListed(items) {
    let listed = 0;
    for (let start = 0; start < items.length; start += 1000) {
      at.pass(MINUTE);
      const body = JSON.stringify({ items: items.slice(start, start + 1000), partial: true });
      listed += (await at.call('/v1/threats/lookup', at.operator, { method: 'POST', body })).body.data.filter(
        (answer) => answer.listed,
      ).length;
    }
    return listed / items.length;
  }
  return { ...at, shareListed };
}

describe.skipIf(lacksCorpus())('on copies of real feeds', () => {
  test("lookups find URLhaus's and PhishTank's links, and no popular front page is listed", async () => {
    const { add, shareListed } = await withFeeds(({ protects }) => protects);
    const [urlhaus, phishtank] = [text('feeds/urlhaus-2025-big.csv'), text('feeds/phishtank-a.csv')];
    await add(urlhaus, { source: 'urlhaus' });
    await add(phishtank, { source: 'phishtank', type: 'phishing' });
    const found = (content, pattern) => [...content.matchAll(pattern)].map(([, quoted, bare]) => quoted ?? bare);
    const popular = found(
      `${gunzipSync(readFileSync(corpus('protection/crux-202607.csv.gz')))}`,
      /^(.+),(?:\d{4,5}|100000)$/gm,
    );
    const shares = [
      await shareListed(found(urlhaus, /^"\d+","[^"]+","([^"]+)"/gm)),
      await shareListed(found(phishtank, /^\d+,(?:"(.+?)",|([^,]+))/gm)),
      await shareListed(popular.map((origin) => `${origin}/`)),
    ];
    expect(shares[0]).toBeGreaterThanOrEqual(0.99);
    expect(shares[1]).toBeGreaterThanOrEqual(0.95);
    expect([popular.length, shares[2]]).toEqual([100_000, 0]);
  });

  test('the address feeds list attackers, and no CDN or search engine', async () => {
    const { threats, store } = await withFeeds(({ name }) => ADDRESS_FEEDS.some((feed) => feed.name === name));
    const active = async (audience) => (await threats(audience, 'address')).filter(({ status }) => status === 'active');
    const attackers = (await active('public')).filter(({ type }) => type === 'exploit' || type === 'botnet');
    const known = await store.query.selectFrom('subjects').select('name').execute();
    expect(attackers.length).toBeGreaterThanOrEqual(4000);
    expect(known.length).toBeGreaterThanOrEqual(100_000);
    const innocent = new AddressRanges([
      ...['cloudflare', 'fastly', 'akamai'].flatMap((name) => JSON.parse(text(`protection/${name}.json`)).list),
      ...['googlebot', 'bingbot'].flatMap((name) =>
        JSON.parse(text(`addresses/allow_${name}.json`)).prefixes.flatMap(Object.values),
      ),
    ]);
    expect((await active('internal')).filter(({ value }) => innocent.covers(value))).toEqual([]);
  });
});
