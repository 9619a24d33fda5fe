import type { AddressReputation } from '../contract/lookups.js';
import { isFor } from '../core/audience.js';
import { distinct } from '../core/collections.js';
import { type Policy, trustIn } from '../core/policy.js';
import { Prefixes } from '../core/range.js';
import { sharedAddresses } from '../store/guard-rules.js';
import { liveLinksTo } from '../store/links.js';
import type { Session } from '../store/store.js';
import { activeThreats } from '../store/threats.js';
import { unlistedAmong } from '../store/unlisted.js';
import { ownFacts, reputationRecord } from './address.js';

/** An address's reputation on all evidence, for a command, which has no index. */
export async function storedReputation(
  session: Session,
  address: string,
  policy: Policy,
  now: number,
): Promise<AddressReputation> {
  const facts = await ownFacts(session, Prefixes.all().subjectsFor(address), 'internal', policy, now);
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
  return reputationRecord(address, facts, (await sharedAddresses(session)).has(address), threats.length, threats);
}
