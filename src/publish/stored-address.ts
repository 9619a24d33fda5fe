import type { AddressReputation } from '../contract/lookups.js';
import { isFor } from '../core/audience.js';
import { distinct } from '../core/collections.js';
import { coversOf } from '../core/kinds/index.js';
import { type Policy, trustIn } from '../core/policy.js';
import { LinkFacts } from '../core/reputation.js';
import { subjectsNamed } from '../store/evidence.js';
import { pullTimes } from '../store/feeds.js';
import { guardFor } from '../store/guard-rules.js';
import { knownRanges } from '../store/known-ranges.js';
import { liveLinksTo } from '../store/links.js';
import { readNetworks } from '../store/networks.js';
import { sourcesById } from '../store/sources.js';
import type { Session } from '../store/store.js';
import { activeThreats, threatsOver } from '../store/threats.js';
import { unlistedAmong } from '../store/unlisted.js';
import { addressRecord } from './address-record.js';

/**
 * Works out an address's reputation from all the evidence in the store. Commands use this because they have no index.
 */
export async function storedReputation(
  session: Session,
  address: string,
  policy: Policy,
  now: number,
): Promise<AddressReputation> {
  const covers = coversOf(address);
  const guard = await guardFor(session, covers);
  const evidence = (await subjectsNamed(session, covers)).flatMap(({ name, evidence }) =>
    guard.allowOver(name) ? [] : evidence,
  );
  const facts = new LinkFacts();
  const links = (await liveLinksTo(session, address, now)).filter((link) => trustIn(link.standing, policy) > 0);
  const domains = distinct(links.map(({ domain }) => domain));
  const threats = (await activeThreats(session, domains)).filter(({ audiences }) => isFor(audiences, 'internal'));
  const listed = new Set(threats.map(({ value }) => value));
  const held = new Set(
    (await unlistedAmong(session, domains))
      .filter(({ heldFor }) => isFor(heldFor, 'internal'))
      .map(({ value }) => value),
  );
  for (const { domain, tied, lastSeen } of links) {
    if (!held.has(domain)) facts.see(lastSeen);
    if (listed.has(domain)) facts.addThreat(() => domain, tied === 1);
  }
  const listings = await threatsOver(session, address, 'internal');
  return addressRecord(
    { address, listings, evidence, links: facts, linkedCount: threats.length, linked: threats },
    {
      sources: await sourcesById(session),
      pullTimes: await pullTimes(session),
      policy,
      ranges: await knownRanges(session),
      networks: await readNetworks(session),
    },
    now,
  );
}
