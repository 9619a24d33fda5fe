import { remember } from '../../core/collections.js';
import { excerpt } from '../../core/text.js';
import { MINUTE } from '../../core/time.js';
import type { Lookup } from '../../formats/logs/events.js';
import { Burst, totalOf } from './burst.js';
import { type Detector, isLive, type Surroundings } from './detector.js';
import { type NameParts, splitName } from './name-parts.js';

const CLIENTS_KEPT = 2000;
const NAMES_KEPT = 30_000;
const SUCCESSES_KEPT = 24;
/** The likeness, in nats, that a name needs if it comes straight after a long burst and the failures then stop. */
const LIKELY = 4.5;
/** A shorter burst needs this much more. */
const LONG_BURST = 12;
const SHORT_BURST_DOUBT = 1.5;
/** With this much more, it is reported even if the failures go on. */
const BEYOND_DOUBT = 6;
/** A generator's next lookup comes within this many of its usual pauses. */
const PAUSES = 3;
/** Enough failures of one kind to tell the site's operator, even if no name answers. */
const INFECTED = 15;

interface Client {
  address: string;
  burst: Burst;
  /** The names that it resolved most recently. */
  successes: NameParts[];
}

/** A likely name, waiting to see whether the failures have stopped. */
interface Suspect {
  parts: NameParts;
  lookup: Lookup;
  margin: number;
  wait: number;
  /** By the clock, for a log that has gone quiet. */
  seenAt: number;
}

/**
 * Finds the live name of a domain generator. An infected host fails on many names of one make, and stops at the one
 * that answers. So a resolved name is judged by how much better that client's failures explain it than ordinary names do.
 */
export class GeneratedNames implements Detector {
  private readonly clients = new Map<string, Client>();
  private readonly suspects = new Map<Client, Suspect>();
  /** Names whose NXDOMAIN is the resolver's own doing. */
  private readonly blocked = new Map<string, true>();
  private readonly reported = new Map<string, true>();

  constructor(private readonly surroundings: Surroundings) {}

  see(lookup: Lookup): void {
    const { outcome, name, client: address = 'an unknown client' } = lookup;
    if (outcome === 'blocked') remember(this.blocked, name, true, NAMES_KEPT);
    const client = this.clients.get(address);
    const suspect = client && this.suspects.get(client);
    if (client && suspect && lookup.time > suspect.lookup.time + suspect.wait) this.report(client, suspect);
    if (outcome === 'missing') this.failed(lookup, client ?? { address, burst: new Burst(), successes: [] });
    else if (outcome === 'resolved' && client) this.resolved(lookup, client);
  }

  settle(ended: boolean): void {
    const now = this.surroundings.site.clock();
    for (const [client, suspect] of this.suspects)
      if (ended || now > suspect.seenAt + suspect.wait) this.report(client, suspect);
  }

  private failed({ name, time }: Lookup, client: Client): void {
    const { guard, isListed, site } = this.surroundings;
    const parts = this.blocked.has(name) ? undefined : splitName(name);
    if (!parts || guard.check(parts.name) || isListed(name)) return;
    remember(this.clients, client.address, client, CLIENTS_KEPT);
    const { burst } = client;
    burst.forgetBefore(time);
    if (burst.has(parts.name) || !burst.add(parts, time)) return;

    const cleared = this.suspects.get(client);
    if (cleared) noteSuccess(client, cleared.parts);
    this.suspects.delete(client);
    if (burst.kindred === INFECTED && burst.makes.length > 0 && successesAlike(client) === 0) {
      site.warn(`${excerpt(client.address)} looks infected: it keeps asking for machine-made names that don't exist.`);
    }
  }

  private resolved(lookup: Lookup, client: Client): void {
    const parts = splitName(lookup.name);
    const rival = this.suspects.get(client);
    if (!parts || parts.name === rival?.parts.name || this.reported.has(parts.name)) return;
    if (client.successes.some(({ name }) => name === parts.name)) return;
    if (!isLive(lookup, this.surroundings) || this.surroundings.guard.check(parts.name)) return;

    client.burst.forgetBefore(lookup.time);
    const margin = marginOf(parts, client, lookup.time);
    if (margin < (rival?.margin ?? 0)) noteSuccess(client, parts);
    else {
      const suspect = {
        parts,
        lookup,
        margin,
        wait: Math.min(PAUSES * client.burst.pause, MINUTE),
        seenAt: this.surroundings.site.clock(),
      };
      if (margin >= BEYOND_DOUBT) this.report(client, suspect);
      else remember(this.suspects, client, suspect, CLIENTS_KEPT);
    }
  }

  private report(client: Client, { parts: { name }, lookup: { addresses = [], time } }: Suspect): void {
    this.suspects.delete(client);
    remember(this.reported, name, true, NAMES_KEPT);
    const reason = `answered after a client failed on ${client.burst.kindred} machine-made names like it in suffix, length and spelling`;
    this.surroundings.report({ host: name, addresses, type: 'botnet', confidence: 0.8, reason, time });
    this.surroundings.site.warn(
      `${excerpt(client.address)} looks infected: it failed on many machine-made names, and then reached ${name}.`,
    );
  }
}

function noteSuccess({ successes }: Client, parts: NameParts): void {
  if (successes.push(parts) > SUCCESSES_KEPT) successes.shift();
}

/** By how much a name is likelier than it needs to be; below 0 if it isn't the burst's. */
function marginOf(parts: NameParts, client: Client, time: number): number {
  const { burst } = client;
  if (burst.makes.length === 0 || burst.has(parts.name)) return -1;
  const lateness = Math.min(8, 3 * Math.log(Math.max(1, (time - burst.lastFailureAt) / burst.pause / PAUSES)));
  const margin = likenessOf(parts, burst) - LIKELY - lateness - (burst.kindred < LONG_BURST ? SHORT_BURST_DOUBT : 0);
  // A generator fails on nearly all its names. A crawler, or a whole network, also reaches many of their kind.
  return margin < 0 || burst.hasTypoOf(parts.label) || successesAlike(client) > burst.kindred / 25 ? -1 : margin;
}

function successesAlike({ burst, successes }: Client): number {
  return successes.filter((parts) => likenessOf(parts, burst) >= LIKELY).length;
}

/** Dead sites of one country are alike in suffix too, so a name must match in its spelling as well. */
function likenessOf(parts: NameParts, burst: Burst): number {
  // Generators keep to a few lengths.
  if (burst.lengthLikeness(parts.label.length) < -1.5) return 0;
  const likeness = burst.likeness(parts);
  const fitting = burst.makes.filter((make) => likeness[make] >= (make === 'pieces' ? 4 : 0));
  return Math.max(0, ...fitting.map((make) => totalOf(likeness, make)));
}
