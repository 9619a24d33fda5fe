import { Resolver } from 'node:dns/promises';
import { isFor } from '../core/audience.js';
import { codeOf, Failure } from '../core/failure.js';
import { normaliseAddresses } from '../core/normalise.js';
import { DAY, HOUR, SECOND } from '../core/time.js';
import type { Ingest } from '../ingest/ingest.js';
import { addLinks } from '../ingest/links.js';
import { createSource } from '../ingest/sources.js';
import { findSource } from '../store/sources.js';
import { readState } from '../store/state.js';
import type { Threat } from '../store/tables/threats.js';
import { markResolved, unresolvedBetween } from '../store/threats.js';

const SOURCE = '(resolver)';
/** Half a link's usual life, so that a name that stays put keeps its link. */
const RESOLVE_AGAIN: number = 7 * DAY;
/** Threat ids looked through in one turn. */
const STRIDE = 10_000;
/** The resolver did answer, though with no address. */
const NO_ADDRESS = /^E(?:NOTFOUND|NODATA|SERVFAIL|BADNAME|FORMERR)$/;

/** Resolves listed names, newest first, for IP reputation. */
export class Enricher {
  private readonly resolver = new Resolver({ timeout: 2 * SECOND, tries: 1 });
  /** Stretches of threat ids still to do, the newest last. */
  private pending: { above: number; upTo: number }[] = [];
  private head: number = 0;
  private startedAt: number = 0;

  constructor(
    private readonly ingest: Ingest,
    private readonly address: string,
    private readonly namesPerTurn: number,
  ) {
    this.resolver.setServers([address]);
  }

  async turn(): Promise<void> {
    const { store, clock } = this.ingest;
    await this.notice();
    const threats: Threat[] = [];
    const rest = this.pending.map((stretch) => ({ ...stretch }));
    for (let looks = 0; looks < 20 && threats.length < this.namesPerTurn; looks++) {
      const stretch = rest.at(-1);
      if (!stretch) break;
      const wanted = this.namesPerTurn - threats.length;
      const above = Math.max(stretch.above, stretch.upTo - STRIDE);
      const found = await unresolvedBetween(
        store,
        above,
        stretch.upTo,
        [clock() - RESOLVE_AGAIN, clock() + RESOLVE_AGAIN],
        wanted,
      );
      threats.push(...found);
      stretch.upTo = (found[wanted - 1]?.id ?? above + 1) - 1;
      if (stretch.upTo <= stretch.above) rest.pop();
    }
    this.pending = rest;
    if (threats.length > 0) await this.resolve(threats);
  }

  private async notice(): Promise<void> {
    const now = this.ingest.clock();
    if (this.pending.length === 0 && Math.abs(now - this.startedAt) >= HOUR) {
      this.head = 0;
      this.startedAt = now;
    }
    const { head } = await readState(this.ingest.store);
    if (head > this.head) this.pending.push({ above: this.head, upTo: head });
    this.head = head;
  }

  /** A name that got no answer stays unmarked, for the next pass. */
  private async resolve(threats: Threat[]): Promise<void> {
    const answers = await Promise.all(
      threats.map(async (threat) => ({ threat, addresses: await this.addressesOf(threat.value) })),
    );
    const answered = answers.filter(({ addresses }) => addresses);
    if (answered.length === 0) throw new Failure(`The resolver at ${this.address} does not answer; check --resolver.`);

    await this.ingest.transactions.run(async (transaction) => {
      const { session, now, policy } = transaction;
      const source =
        (await findSource(session, SOURCE)) ?? (await createSource(transaction, { name: SOURCE, kind: 'resolver' }));
      const link = {
        sourceId: source.id,
        audience: source.audience,
        tied: 0,
        lastSeen: now,
        expiresAt: now + policy.lifetime.link,
      } as const;
      await addLinks(
        transaction,
        answered.flatMap(({ threat, addresses = [] }) =>
          addresses.map(
            (address) =>
              ({
                ...link,
                domain: threat.value,
                address,
                internal: isFor(threat.audiences, 'public') ? 0 : 1,
              }) as const,
          ),
        ),
      );
      await markResolved(
        session,
        answered.map(({ threat }) => threat.id),
        now,
      );
    });
  }

  private async addressesOf(domain: string): Promise<string[] | undefined> {
    const results = await Promise.allSettled([this.resolver.resolve4(domain), this.resolver.resolve6(domain)]);
    if (results.every((result) => result.status === 'rejected' && !NO_ADDRESS.test(codeOf(result.reason))))
      return undefined;
    return normaliseAddresses(results.flatMap((result) => (result.status === 'fulfilled' ? result.value : [])));
  }
}
