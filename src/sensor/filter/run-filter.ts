import { Client } from '../../client/client.js';
import { linkThreads } from '../../core/thread-link.js';
import { lowerThreadPriority } from '../../core/thread-priority.js';
import { SECOND } from '../../core/time.js';
import type { LookupTaker, ResolverThreadSettings } from '../../dns/resolver/resolver-thread.js';
import { startResolverThread } from '../../dns/resolver/resolver-thread.js';
import type { HistoryLimits } from '../history/history.js';
import { ListCopy } from '../list-copy.js';
import { migrateState } from '../migrate.js';
import { Ownership } from '../ownership.js';
import type { SensorOptions } from '../run.js';
import { checkFiles, describeServerFault, openLogs } from '../run.js';
import { runAgent } from '../run-agent.js';
import { localSite } from '../site.js';
import { loadState, lockState } from '../state.js';
import { Uplink } from '../uplink.js';
import { FilterLookups } from './filter-lookups.js';
import { KeptAgent } from './kept-agent.js';
import { ListFollower } from './list-follower.js';

export interface FilterOptions extends SensorOptions {
  server: string;
  token: string;
  state: string;
  history: HistoryLimits;
  resolver: ResolverThreadSettings;
  onListening(): void;
}

/** Runs a sensor that is also its site's resolver, until it is stopped. */
export async function runFilteringSensor(options: FilterOptions): Promise<void> {
  const { server, token, state: directory, clock, say } = options;
  const site = localSite(options.homeNet, clock, say, options.monotonic);
  if (Array.isArray(options.input)) checkFiles(options.input, false, site);
  const unlock = lockState(directory);
  const thread = startResolverThread({ ...options.resolver, serverName: new URL(server).hostname }, say);
  const lookups = new FilterLookups(site.warn);
  linkThreads(thread.lookupsPort, {
    takeLookups: (lines) => lookups.add(lines.map(([, text]) => text).join('')),
  } satisfies LookupTaker);
  let agent: KeptAgent | undefined;
  try {
    migrateState(directory);
    const list = ListCopy.load(directory, clock);
    const client = new Client({ server, key: token, timeout: 40 * SECOND });
    const ownership = new Ownership({ directory, server, token, saves: true });
    const uplinkUntil = (signal: AbortSignal, onChange: (fault: string | undefined) => void): Uplink =>
      new Uplink(client, ownership, site.monotonic, signal, onChange, site.warn);

    // A profile can shorten the site's history, but only the site can lengthen it.
    const wantedAge = (): number => Math.min(options.history.age, (list.profile?.history_seconds ?? Infinity) * SECOND);
    let age = wantedAge();
    const follower = new ListFollower({
      ...{ list, client, directory, server, site, resolver: thread.resolver, signal: options.signal },
      uplink: uplinkUntil(options.signal, (fault) => say(describeServerFault(fault))),
      onProfile: () => age !== wantedAge() && agent?.restart(),
    });
    await follower.start();
    await thread.resolver.listen();
    options.onListening();
    lowerThreadPriority();

    agent = new KeptAgent((signal) => {
      age = wantedAge();
      return runAgent({
        ...{ ...options, directory, list, site, lookups, signal, following: undefined },
        state: loadState(directory, clock()),
        history: { ...options.history, age },
        uplink: Object.assign(
          uplinkUntil(signal, () => undefined),
          { isPatient: true },
        ),
        openLogs: (state) => openLogs(options, state, site),
        onCaughtUp: () => list.removed.dropReplacedList(),
      });
    }, site.warn);
    await follower.run();
  } finally {
    await thread.stop();
    await lookups.emptied(SECOND);
    await agent?.stop();
    unlock();
  }
}
