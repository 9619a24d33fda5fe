import { setFlagsFromString } from 'node:v8';
import { MessageChannel, type MessagePort, Worker } from 'node:worker_threads';
import type { Audience } from '../../core/audience.js';
import type { Campaign } from '../../core/campaigns/campaigns.js';
import type { ExemptionPart } from '../../core/exemptions.js';
import type { ListingChanges, ListingsData } from '../../core/listings.js';
import type { Remote } from '../../core/thread-link.js';
import { linkThreads } from '../../core/thread-link.js';
import { SECOND } from '../../core/time.js';
import { within } from '../../core/within.js';
import type { DohRequest, DohResult } from '../transport/doh.js';
import type { ListenerSettings } from './listeners.js';
import type { LookupLines } from './lookup-recorder.js';
import type { ClientIdentity, NetworkRules } from './networks.js';
import type { QueryResult, ResolverSettings } from './resolver.js';

/** How long a stop waits for the last lookups to reach the history. */
const LONGEST_FLUSH: number = 5 * SECOND;

export interface ResolverThreadSettings extends ResolverSettings, ListenerSettings {
  answersOwnSubnets: boolean;
}

export interface ResolverWorkerData {
  settings: ResolverThreadSettings;
  lookupsPort: MessagePort;
}

export interface ResolverCounts {
  results: Record<QueryResult, number>;
  cachedAnswers: number;

  upstreams: { label: string; isUp: boolean }[];
}

/** How a thread is given a server's listings: all of them between `begin` and `end`, and then each change. */
export interface ListingsFollower {
  beginListings(): void;
  changeListings(changes: ListingChanges): void;
  endListings(): void;
}

/** What the resolver's thread can be told. Each change applies to every query that arrives after the call settles. */
export interface ResolverFunctions extends ListingsFollower {
  listen(): Promise<void>;
  setListings(data: ListingsData): void;
  setExemptions(part: ExemptionPart, hashes: Float64Array): void;
  setCampaigns(audience: Audience, campaigns: readonly Campaign[]): void;
  changeNetworks(changed: NetworkRules[], removed: string[]): void;
  answerDoh(identity: ClientIdentity, address: string, request: DohRequest): Promise<DohResult> | DohResult;
  /** The id of the network to which plain DNS queries from this address belong. */
  networkAt(address: string): string | undefined;
  counts(): ResolverCounts;
  close(): Promise<void>;
}

/** The function that the history's thread offers on its end of `lookupsPort`. */
export interface LookupTaker {
  takeLookups(lines: LookupLines): void;
}

export interface ResolverThread {
  resolver: Remote<ResolverFunctions>;
  lookupsPort: MessagePort;
  stop(): Promise<void>;
}

/** Starts the resolver on a thread of its own, so that no database, disk or download can keep a query waiting. */
export function startResolverThread(settings: ResolverThreadSettings, say: (message: string) => void): ResolverThread {
  // A garbage collection that waits for helper threads stalls queries whenever the cores are busy.
  setFlagsFromString('--no-parallel-scavenge');
  const { port1, port2 } = new MessageChannel();
  // With no listener for its errors, a thread that fails ends the process, which a service manager then starts again.
  const worker = new Worker(new URL('./resolver-worker.js', import.meta.url), {
    workerData: { settings, lookupsPort: port1 } satisfies ResolverWorkerData,
    transferList: [port1],
    resourceLimits: { maxYoungGenerationSizeMb: 12 },
  });
  const resolver = linkThreads<ResolverFunctions>(worker, { say });
  return {
    resolver,
    lookupsPort: port2,
    async stop(): Promise<void> {
      await within(LONGEST_FLUSH, resolver.close()).catch(() => undefined);
      await worker.terminate();
    },
  };
}
