import { Resolver } from 'node:dns/promises';
import { isFor } from '../core/audience.js';
import { groupBy } from '../core/collections.js';
import { codeOf, Failure } from '../core/failure.js';
import { normaliseAddresses } from '../core/normalise.js';
import { DAY, HOUR, SECOND } from '../core/time.js';
import type { Ingest } from '../ingest/ingest.js';
import type { Sighting } from '../ingest/links.js';
import { addLinks } from '../ingest/links.js';
import { createSource } from '../ingest/sources.js';
import { deleteEnrichments, dueEnrichments, keepEnriched } from '../store/enrichments.js';
import { findSource } from '../store/sources.js';
import type { Enrichment } from '../store/tables/consumers.js';
import type { ActiveThreat } from '../store/threats.js';
import { activeThreats } from '../store/threats.js';
import type { LogConsumer } from './consumer.js';

const SOURCE = '(resolver)';
/** This is half the default lifetime of a link to an address, so a link is renewed before it expires. */
const RESOLVE_AGAIN: number = 7 * DAY;
/** How long to wait before asking about a name again, if the resolver didn't answer. */
const RETRY: number = HOUR;
/** These error codes mean that the resolver answered, but gave no address. */
const NO_ADDRESS = /^E(?:NOTFOUND|NODATA|SERVFAIL|BADNAME|FORMERR)$/;

function enrichmentsOf(threats: readonly ActiveThreat[]): Enrichment[] {
  return threats.map(({ id, value }) => ({ domain: value, threatId: id, resolvedAt: 0 }));
}

/** Puts each listed name into the enricher's queue. A name that is no longer listed is dropped when it is next due. */
export const ENRICHMENT: LogConsumer = {
  name: 'enrichment',
  kinds: ['domain'],
  takeListed: (session, threats) => keepEnriched(session, enrichmentsOf(threats)),
  takeChanges: (session, changes) =>
    session.upsert('enrichments', enrichmentsOf(changes.filter(({ action }) => action === 'added'))),
};

/** Resolves listed names, newest first, and links them to their addresses for the addresses' reputation. */
export class Enricher {
  private readonly resolver = new Resolver({ timeout: 2 * SECOND, tries: 1 });

  constructor(
    private readonly ingest: Ingest,
    private readonly address: string,
    private readonly namesPerTurn: number,
  ) {
    this.resolver.setServers([address]);
  }

  async turn(): Promise<void> {
    const { store, clock, transactions } = this.ingest;
    const due = await dueEnrichments(store, [clock() - RESOLVE_AGAIN, clock() + RESOLVE_AGAIN], this.namesPerTurn);
    if (due.length === 0) return;
    const names = due.map(({ domain }) => domain);
    const listings = groupBy(await activeThreats(store, names), ({ value }) => value);
    const answers = await Promise.all(
      due
        .filter(({ domain }) => listings.has(domain))
        .map(async (row) => ({ row, addresses: await this.addressesOf(row.domain) })),
    );

    await transactions.run(async (transaction) => {
      const { session, now, policy } = transaction;
      const { id: sourceId, audience } =
        (await findSource(session, SOURCE)) ?? (await createSource(transaction, { name: SOURCE, kind: 'resolver' }));
      const link = { sourceId, audience, tied: 0, lastSeen: now, expiresAt: now + policy.lifetime.link } as const;
      const sightings = answers.flatMap(({ row: { domain }, addresses = [] }) => {
        const isPublic = listings.get(domain)?.some(({ audiences }) => isFor(audiences, 'public'));
        return addresses.map((address): Sighting => ({ ...link, domain, address, internal: isPublic ? 0 : 1 }));
      });
      await addLinks(transaction, sightings);
      await deleteEnrichments(
        session,
        names.filter((name) => !listings.has(name)),
      );
      await session.upsert(
        'enrichments',
        answers.map(({ row, addresses }) => ({ ...row, resolvedAt: addresses ? now : now - RESOLVE_AGAIN + RETRY })),
      );
    });
    if (answers.length > 0 && answers.every(({ addresses }) => !addresses))
      throw new Failure(`The resolver at ${this.address} does not answer; check --resolver.`);
  }

  private async addressesOf(domain: string): Promise<string[] | undefined> {
    const results = await Promise.allSettled([this.resolver.resolve4(domain), this.resolver.resolve6(domain)]);
    if (results.every((result) => result.status === 'rejected' && !NO_ADDRESS.test(codeOf(result.reason))))
      return undefined;
    return normaliseAddresses(results.flatMap((result) => (result.status === 'fulfilled' ? result.value : [])));
  }
}
