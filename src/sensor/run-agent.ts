import type { Batch } from '../contract/reports.js';
import type { BlockCause } from '../core/block-link.js';
import type { Device } from '../core/observation.js';
import type { AgentParts } from './agent.js';
import { Agent } from './agent.js';
import type { Input } from './chunks.js';
import { joinInputs } from './chunks.js';
import { Collector } from './collector.js';
import type { DetectorName, WatchedDomains } from './detectors/detector.js';
import { Detectors } from './detectors/index.js';
import type { Sharing } from './disclosure.js';
import { Disclosure } from './disclosure.js';
import type { CountedQuery, LookupObserver } from './filter/filter-lookups.js';
import { type FilterLookups, filterLineReader } from './filter/filter-lookups.js';
import type { HistoryLimits } from './history/history.js';
import { History } from './history/history.js';
import { Matcher } from './matcher.js';
import { dryOutbox, spoolingOutbox } from './outbox.js';
import { Reader } from './reader.js';
import type { SensorState } from './state.js';

export interface AgentSetup
  extends Sharing,
    Pick<
      AgentParts,
      'list' | 'following' | 'uplink' | 'site' | 'once' | 'onReading' | 'onCaughtUp' | 'pace' | 'signal'
    > {
  /** Undefined in a dry run. */
  directory: string | undefined;
  state: SensorState;
  history: HistoryLimits;
  detectors: readonly DetectorName[];
  /** In bytes. */
  spoolLimit: number;
  /** Setting this makes the run a dry run: batches go to this function, and nothing is sent or saved. */
  onBatch?: (batch: Batch) => void;
  openLogs?(state: SensorState): Promise<Input[]>;
  lookups?: FilterLookups;
  observer?: LookupObserver;
  onBlocked?(query: CountedQuery, cause: BlockCause, device: Device): void;
}

/** Wires one site's history, matcher and detectors to its inputs, and runs them. Gives the lines read, by format. */
export async function runAgent(setup: AgentSetup): Promise<Record<string, number>> {
  const { directory, state, list, site, uplink, lookups, onBatch, onBlocked, observer } = setup;
  const isFiltered = lookups !== undefined;
  const history = new History(directory, setup.history, site.clock);
  try {
    observer?.useHistory(history.lookups);
    const collector = new Collector(site);
    const disclosure = new Disclosure(history, state, site, setup);
    const matcher = new Matcher({
      list,
      history,
      collector,
      disclosure,
      state,
      site,
      isFiltered,
    });
    const detectors = new Detectors(setup.detectors, matcher, {
      site,
      report: (finding) => matcher.detected(finding),
      isListed: (name) => list.isListed(name),
      campaigns: () => list.campaigns,
    });
    const onWatch = (domains: WatchedDomains): void => detectors.watch(Object.assign(state, domains));
    detectors.watch(state);
    const reader = new Reader(detectors, site, state);
    const outbox =
      directory && uplink
        ? spoolingOutbox({ directory, state, history, uplink, limit: setup.spoolLimit })
        : dryOutbox(history, onBatch);
    const deviceTests: string[] = [];
    const readLine = filterLineReader({
      ...{ matcher, detectors, deviceTests, observer },
      onBlocked: (query, cause) => onBlocked?.(query, cause, history.clients.deviceOf(query.client)),
    });
    // The logs are opened after the outbox, which may have moved the checkpoints on.
    const inputs = [...((await setup.openLogs?.(state)) ?? []), ...(lookups ? [lookups.inputFor(readLine)] : [])];
    const parts = { input: joinInputs(inputs), reader, matcher, history, collector, detectors, outbox, deviceTests };
    await new Agent({ ...setup, ...parts, isFiltered, sendsHealth: !onBatch, onWatch }).run();
    return Object.fromEntries(reader.lines);
  } finally {
    list.onListed = () => undefined;
    observer?.useHistory(undefined);
    history.close();
  }
}
