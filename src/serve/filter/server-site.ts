import { mkdirSync, rmSync } from 'node:fs';
import { ConnectionError } from '../../client/errors.js';
import type { Batch, Receipt } from '../../contract/reports.js';
import type { SensorHealth, SensorOrders } from '../../contract/sensor.js';
import type { BlockCause } from '../../core/block-link.js';
import { messageOf } from '../../core/failure.js';
import { normalise } from '../../core/normalise.js';
import type { Device } from '../../core/observation.js';
import type { Remote } from '../../core/thread-link.js';
import { MINUTE, SECOND } from '../../core/time.js';
import { DETECTORS } from '../../sensor/detectors/detector.js';
import type { CountedQuery } from '../../sensor/filter/filter-lookups.js';
import { FilterLookups } from '../../sensor/filter/filter-lookups.js';
import { KeptAgent } from '../../sensor/filter/kept-agent.js';
import { runAgent } from '../../sensor/run-agent.js';
import type { LocalSite } from '../../sensor/site.js';
import { loadState } from '../../sensor/state.js';
import type { SensorServer } from '../../sensor/uplink.js';
import { Uplink } from '../../sensor/uplink.js';
import type { NewBlockedLookup } from '../../store/activity.js';
import { keyOfBlockedLookup } from '../../store/activity.js';
import type { SharedListings, SiteRules } from './server-site-list.js';
import { ServerSiteList } from './server-site-list.js';
import { type AskedLookup, UnlistedLookups } from './unlisted-lookups.js';

const HISTORY_BYTES: number = 500 * 2 ** 20;
const SPOOL_BYTES: number = 20 * 2 ** 20;
const HEARTBEAT: number = 2 * MINUTE;
/** The most blocked lookups that a profile collects between two saves of its activity, which happen twice a second. */
const MOST_UNSAVED_BLOCKS = 200;

/** What the serving thread does for the history's thread. Only the serving thread writes to the store. */
export interface SiteIntake {
  checkIn(profileId: string, health: SensorHealth | undefined): Promise<SensorOrders>;
  report(profileId: string, batch: Batch): Promise<Receipt>;
  saveActivity(blocked: [profileId: string, lookups: NewBlockedLookup[]][]): Promise<void>;
  saveAsked(profileId: string, lookups: AskedLookup[]): Promise<void>;
  saveCheckNameBlocked(): Promise<void>;
}

export interface ServerSiteParts {
  directory: string;
  shared: SharedListings;
  intake: Remote<SiteIntake>;
  site: LocalSite;
  room: { used: number };
  mayBeUnlisted(name: string): boolean;
  onCheckName(): void;
}

/** The lookups that this node resolves for one profile. They go through the same agent as a sensor's do. */
export class ServerSite {
  readonly list: ServerSiteList;
  readonly lookups: FilterLookups;
  readonly unlisted: UnlistedLookups;
  private readonly agent: KeptAgent;
  private readonly blocked = new Map<string, NewBlockedLookup>();

  constructor(
    rules: SiteRules,
    private readonly parts: ServerSiteParts,
  ) {
    const { shared, site, room } = parts;
    this.list = new ServerSiteList(shared, rules, site.clock);
    this.lookups = new FilterLookups(site.warn, room);
    this.unlisted = new UnlistedLookups(parts.mayBeUnlisted);
    this.agent = new KeptAgent((signal) => this.runAgent(signal), site.warn);
  }

  follow(rules: SiteRules): void {
    if (rules.history !== this.list.rules.history) this.agent.restart();
    this.list.follow(rules);
  }

  takeBlocked(): NewBlockedLookup[] {
    const blocked = [...this.blocked.values()];
    this.blocked.clear();
    return blocked;
  }

  async stop(): Promise<void> {
    const stopped = this.agent.stop();
    this.lookups.discard();
    await stopped;
  }

  async remove(): Promise<void> {
    await this.stop();
    rmSync(this.parts.directory, { recursive: true, force: true });
  }

  private async runAgent(signal: AbortSignal): Promise<unknown> {
    const { directory, site, onCheckName } = this.parts;
    const { list, lookups, unlisted } = this;
    mkdirSync(directory, { recursive: true, mode: 0o700 });
    return runAgent({
      ...{ directory, list, lookups, site, signal, following: undefined, once: false, detectors: DETECTORS },
      ...{ shareClients: true, shareHistory: true, isOnServer: true, spoolLimit: SPOOL_BYTES },
      state: loadState(directory, site.clock()),
      history: { age: list.rules.history, size: HISTORY_BYTES },
      uplink: new Uplink(this.server(), undefined, site.monotonic, signal, () => undefined, site.warn),
      pace: { heartbeat: HEARTBEAT, whileIdle: () => lookups.arrival(SECOND) },
      observer: {
        onCheckName,
        useHistory(history): void {
          unlisted.history = history;
        },
        onLookup({ name, time }): void {
          if (list.rules.history > 0 && list.allowedSince(name) === undefined) unlisted.note(name, time);
        },
      },
      onBlocked: (query, cause, device) => this.noteBlocked(query, cause, device),
    });
  }

  /**
   * Lets the agent treat the store as its server. A failed write looks like a lost connection, so batches are spooled.
   */
  private server(): SensorServer {
    const { intake } = this.parts;
    const { id } = this.list.rules;
    const away = (error: unknown): never => {
      throw new ConnectionError(messageOf(error));
    };
    return {
      sensorOrders: () => intake.checkIn(id, undefined).catch(away),
      sensorHealth: (health) => intake.checkIn(id, health).catch(away),
      report: (batch) => intake.report(id, batch).catch(away),
    };
  }

  private noteBlocked({ name, time, count }: CountedQuery, { reason, via, type }: BlockCause, device: Device): void {
    const lookup = { domain: name, address: device.address, deviceName: device.name ?? '' };
    const known = this.blocked.get(keyOfBlockedLookup(lookup));
    if (known) Object.assign(known, { count: known.count + count, lastAt: Math.max(known.lastAt, time) });
    else if (this.blocked.size < MOST_UNSAVED_BLOCKS) {
      // The Activity page offers to allow the name. If an allow can't take that name, show the name that caused the
      // block.
      const domain = normalise(name).kind === 'domain' ? name : via;
      this.blocked.set(keyOfBlockedLookup(lookup), {
        ...lookup,
        domain,
        reason,
        via,
        type: type ?? null,
        count,
        lastAt: time,
      });
    }
  }
}
