// The resolver's thread. The other end is in resolver-thread.ts.
import { parentPort, workerData } from 'node:worker_threads';
import { Campaigns } from '../../core/campaigns/campaigns.js';
import { messageOf } from '../../core/failure.js';
import { Listings, unpackChanges } from '../../core/listings.js';
import type { Remote } from '../../core/thread-link.js';
import { linkThreads } from '../../core/thread-link.js';
import { raiseThreadPriority } from '../../core/thread-priority.js';
import { SECOND } from '../../core/time.js';
import { ResolverListeners } from './listeners.js';
import { LOOKUPS_DROPPED } from './lookup-lines.js';
import { ownPrivateSubnets } from './networks.js';
import { Resolver } from './resolver.js';
import type { LookupTaker, ResolverFunctions, ResolverWorkerData } from './resolver-thread.js';

const FLUSH_INTERVAL = 50;
const REFRESH_INTERVAL: number = 2 * SECOND;

raiseThreadPriority();

const { settings, lookupsPort } = workerData as ResolverWorkerData;
const history = linkThreads<LookupTaker>(lookupsPort, {});
const say = (message: string): void => void owner.say(message);
const resolver = new Resolver(settings, {
  clock: Date.now,
  monotonic: () => performance.now(),
  say,
  deliver: (lines) => history.takeLookups(lines),
});
const listeners = new ResolverListeners(resolver, settings, say);
const { blocking, networks, recorder } = resolver;
let droppedBefore = 0;

function followHome(): void {
  networks.setHomeRanges([...settings.homeNets, ...(settings.answersOwnSubnets ? ownPrivateSubnets() : [])]);
}

async function refresh(): Promise<void> {
  if (recorder.dropped > droppedBefore) say(LOOKUPS_DROPPED);
  droppedBefore = recorder.dropped;
  followHome();
  await listeners.refresh();
}

/** Wraps a change of the rules, so that cached answers are judged again. */
function changing<Args extends unknown[]>(change: (...args: Args) => unknown): (...args: Args) => void {
  return (...args) => {
    change(...args);
    blocking.version++;
  };
}

const functions: ResolverFunctions = {
  async listen(): Promise<void> {
    followHome();
    await listeners.open();
    setInterval(() => void recorder.flush(), FLUSH_INTERVAL);
    setInterval(() => refresh().catch((error: unknown) => say(messageOf(error))), REFRESH_INTERVAL);
  },
  beginListings: () => blocking.listings.begin(),
  changeListings: changing((changes) => blocking.listings.apply(unpackChanges(changes))),
  endListings: changing(() => blocking.listings.end()),
  setListings: changing((data) => Object.assign(blocking.listings, { current: new Listings(data) })),
  setExemptions: changing((part, hashes) => {
    blocking.exemptions.hashes[part] = hashes;
    blocking.hasProtections ||= part === 'protections';
  }),
  setCampaigns: changing((audience, campaigns) =>
    Object.assign(blocking.campaigns, { [audience]: new Campaigns(campaigns) }),
  ),
  changeNetworks: changing((changed, removed) => networks.change(changed, removed)),
  answerDoh: (identity, address, request) =>
    listeners.answerDoh(identity, address, { ...request, body: Buffer.from(request.body) }),
  networkAt: (address) => networks.clientAt(address).network?.id,
  counts: () => ({
    results: resolver.results,
    cachedAnswers: resolver.forwarder.cachedAnswers,

    upstreams: resolver.upstreams.all.map(({ label, failures, isLooping }) => ({
      label,
      isUp: failures === 0 && !isLooping,
    })),
  }),
  async close(): Promise<void> {
    await listeners.close();
    await recorder.flush(true);
    resolver.upstreams.close();
  },
};

const owner: Remote<{ say(message: string): void }> = linkThreads(
  parentPort as NonNullable<typeof parentPort>,
  functions,
);
