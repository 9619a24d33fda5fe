import { remember } from '../../core/collections.js';
import { splitName } from '../../core/spelling/name-parts.js';
import { excerpt } from '../../core/text.js';
import { HINT, type Lookup } from '../../formats/logs/events.js';
import { Burst } from './burst.js';
import { type Dependencies, type Detector, isLive } from './detector.js';
import { hasSuccessesAlike, judge, type Success, type Suspicion } from './judge.js';

const CLIENTS_KEPT = 2000;
const NAMES_KEPT = 30_000;
const SUCCESSES_KEPT = 24;
/** After this many similar failures the site's operator is warned, even if none of the names resolves. */
const INFECTED = 15;

interface Client {
  address: string;
  burst: Burst;
  /** The names that the client resolved most recently. */
  successes: Success[];
}

/** A resolved name that is probably a generator's. It is reported if the client's failures now stop. */
interface Suspect extends Suspicion {
  success: Success;
  lookup: Lookup;
  /** The time by the monotonic clock, which lets the wait end even if the log has gone quiet. */
  seenAt: number;
}

/**
 * Finds the live name of a domain generation algorithm (DGA). An infected host gets NXDOMAIN for many similar names,
 * and stops at the one that resolves. A resolved name is therefore judged by how much more it resembles that client's
 * failed names than it resembles ordinary names.
 */
export class GeneratedNames implements Detector {
  private readonly clients = new Map<string, Client>();
  private readonly suspects = new Map<Client, Suspect>();
  /** Names that the resolver blocks. Their NXDOMAIN answers don't count as failures. */
  private readonly blocked = new Map<string, true>();
  private readonly reported = new Map<string, true>();

  constructor(private readonly dependencies: Dependencies) {}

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
    const now = this.dependencies.site.monotonic();
    for (const [client, suspect] of this.suspects)
      if (ended || now > suspect.seenAt + suspect.wait) this.report(client, suspect);
  }

  private failed({ name, time }: Lookup, client: Client): void {
    const { guard, isListed, site } = this.dependencies;
    const parts = this.blocked.has(name) ? undefined : splitName(name);
    if (!parts || guard.check(parts.name) || isListed(name)) return;
    remember(this.clients, client.address, client, CLIENTS_KEPT);
    const { burst } = client;
    burst.forgetBefore(time);
    if (burst.has(parts)) return;
    const isKindred = burst.add(parts, time);

    const suspect = this.suspects.get(client);
    if (suspect && (isKindred || suspect.needsSilence)) {
      noteSuccess(client, suspect.success);
      this.suspects.delete(client);
    }
    if (
      isKindred &&
      burst.kindred === INFECTED &&
      burst.makes.length > 0 &&
      !hasSuccessesAlike(burst, client.successes, 0)
    ) {
      site.warn(`${excerpt(client.address)} looks infected: it keeps asking for machine-made names that don't exist.`);
    }
  }

  private resolved(lookup: Lookup, client: Client): void {
    const parts = splitName(lookup.name);
    const rival = this.suspects.get(client);
    if (!parts || parts.name === rival?.success.name || this.reported.has(parts.name)) return;
    if (client.successes.some(({ name }) => name === parts.name)) return;
    if (!isLive(lookup, this.dependencies) || this.dependencies.guard.check(parts.name)) return;

    const { name, label, suffix, isBare } = parts;
    const success: Success = { name, label, suffix, isBare, time: lookup.time };
    client.burst.forgetBefore(lookup.time);
    const suspicion = judge(success, client.burst, client.successes);
    if (!suspicion || (rival && isWeaker(suspicion, rival))) noteSuccess(client, success);
    else {
      const suspect = { ...suspicion, success, lookup, seenAt: this.dependencies.site.monotonic() };
      if (suspect.wait === 0) this.report(client, suspect);
      else remember(this.suspects, client, suspect, CLIENTS_KEPT);
    }
  }

  private report(client: Client, { success, lookup, ground, isCertain, failures }: Suspect): void {
    const { name } = success;
    const { addresses = [], time } = lookup;
    this.suspects.delete(client);
    // An uncertain name isn't marked as reported, because another client may still give better evidence for it.
    if (isCertain) remember(this.reported, name, true, NAMES_KEPT);
    else noteSuccess(client, success);
    const alike = ground === 'make' ? 'suffix, length and spelling' : 'suffix and length';
    const reason = `answered after a client failed on ${failures} machine-made names like it in ${alike}`;
    this.dependencies.report({
      host: name,
      addresses,
      type: 'botnet',
      confidence: isCertain ? 0.8 : HINT,
      reason,
      time,
      client: lookup.client,
    });
    this.dependencies.site.warn(
      `${excerpt(client.address)} ${isCertain ? 'looks' : 'may be'} infected: it failed on many machine-made names, and then reached ${name}.`,
    );
  }
}

function isWeaker(one: Suspicion, other: Suspicion): boolean {
  return one.isCertain === other.isCertain ? one.margin < other.margin : other.isCertain;
}

function noteSuccess({ successes }: Client, success: Success): void {
  if (successes.push(success) > SUCCESSES_KEPT) successes.shift();
}
