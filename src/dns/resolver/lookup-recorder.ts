import { LRUCache } from 'lru-cache';
import type { Clock } from '../../core/time.js';
import { MINUTE, SECOND } from '../../core/time.js';
import { within } from '../../core/within.js';
import { TYPE } from '../wire.js';
import { ownQuery } from './client-query.js';
import { MOST_UNRECORDED_BYTES } from './limits.js';
import { reverseNameOf } from './local-names.js';
import { ENDINGS } from './lookup-lines.js';
import type { AdmittedClient } from './networks.js';
import { isConclusive } from './upstream-answer.js';
import type { Upstreams } from './upstreams.js';

const DEVICES_KEPT = 20_000;
/** DHCP can give an address to another device, so its name is looked up again after this long. */
const NAME_KEPT: number = 10 * MINUTE;
/** A new device's lookups wait this long at most for its name, so that its first alert can already name it. */
const LONGEST_NAMING: number = SECOND;

/** Repeats of a lookup within this time are recorded as one line, which spares the history most of a flood. */
const REPEATS_WITHIN: number = SECOND;

/** The lines of each network, by its id. */
export type LookupLines = [networkId: string, lines: string][];

/** The state of the search for one device's host name. */
export interface DeviceNaming {
  namedAt: number;
  /** While the name is being looked up, the pieces of the device's lines are held here. */
  held: string[] | undefined;
}

/** The latest lookup of one cached answer or one block. If the same client repeats it soon, only a count goes up. */
export class LastLookup {
  client: AdmittedClient | undefined = undefined;
  time: number = Number.NaN;
  repeats: { client: AdmittedClient; name: string; ending: string; time: number; count: number } | undefined =
    undefined;
}

/** Gathers lookups for the thread that keeps the history, and finds out what each device is called. */
export class LookupRecorder {
  /** How many lookups were left out because the history could not keep up. */
  dropped: number = 0;
  /** Joining the pieces of many lines at once costs less than joining each line. */
  private gathered = new Map<string, string[]>();
  private unrecordedBytes: number = 0;
  private readonly namings = new LRUCache<string, DeviceNaming>({ max: DEVICES_KEPT });
  private repeating: NonNullable<LastLookup['repeats']>[] = [];
  /** The name lookups and deliveries in progress. A stop must wait for them, because each holds unrecorded lookups. */
  private readonly underWay = new Set<Promise<unknown>>();
  private time: number = 0;
  private timeText: string = '';

  constructor(
    private readonly upstreams: Upstreams,
    private readonly clock: Clock,
    /** Settles once the other thread has taken the lines. */
    private readonly deliver: (lines: LookupLines) => Promise<unknown>,
  ) {}

  /** `ending` is the rest of the line after the name. */
  record(client: AdmittedClient, name: string, ending: string, last?: LastLookup): void {
    const now = this.clock();
    if (last?.client === client && Math.abs(now - last.time) < REPEATS_WITHIN && !client.naming?.held) {
      if (!last.repeats?.count) {
        last.repeats = { client, name, ending, time: now, count: 0 };
        this.repeating.push(last.repeats);
      }
      last.repeats.count++;
      return;
    }
    if (last) {
      last.client = client;
      last.time = now;
      last.repeats = undefined;
    }
    if (this.unrecordedBytes > MOST_UNRECORDED_BYTES) return void this.dropped++;
    if (now !== this.time) [this.time, this.timeText] = [now, `${now} `];
    if (!this.isFresh(client.naming)) client.naming = this.namingOf(client);
    this.addLine(client.naming?.held ?? this.piecesOf(client), client, name, ending);
  }

  async flush(isLast: boolean = false): Promise<void> {
    if (isLast) await Promise.all(this.underWay);
    this.gatherRepeats(isLast);
    if (this.gathered.size === 0) return;
    const lines: LookupLines = [...this.gathered].map(([id, pieces]) => [id, pieces.join('')]);
    this.gathered = new Map();
    await this.track(this.deliver(lines).catch(() => undefined));
    for (const [, text] of lines) this.unrecordedBytes -= text.length;
  }

  private track(work: Promise<unknown>): Promise<unknown> {
    this.underWay.add(work);
    return work.finally(() => this.underWay.delete(work));
  }

  private gatherRepeats(all: boolean): void {
    const now = this.clock();
    const firstOpen = all ? -1 : this.repeating.findIndex(({ time }) => Math.abs(now - time) < REPEATS_WITHIN);
    for (const repeats of this.repeating.splice(0, firstOpen < 0 ? Infinity : firstOpen)) {
      const { client, name, ending, time, count } = repeats;
      if (this.unrecordedBytes > MOST_UNRECORDED_BYTES) this.dropped += count;
      else this.addLine(this.piecesOf(client), client, name, ending, `${time}*${count} `);
      repeats.count = 0;
    }
  }

  private addLine(
    pieces: string[],
    { key }: AdmittedClient,
    name: string,
    ending: string,
    start: string = this.timeText,
  ): void {
    pieces.push(start, key, ' ', name, ending);
    this.unrecordedBytes += start.length + key.length + 1 + name.length + ending.length;
  }

  private piecesOf({ network: { id } }: AdmittedClient): string[] {
    return this.gathered.get(id) ?? (this.gathered.set(id, []).get(id) as string[]);
  }

  private isFresh(naming: DeviceNaming | undefined): boolean {
    return naming !== undefined && Math.abs(this.time - naming.namedAt) <= NAME_KEPT;
  }

  /** Only the home network's devices are looked up, because the local upstream knows no other network's. */
  private namingOf(client: AdmittedClient): DeviceNaming | undefined {
    const key = `${client.network.id} ${client.key}`;
    if (this.isFresh(this.namings.get(key))) return this.namings.get(key);
    const naming: DeviceNaming = { namedAt: this.time, held: undefined };
    this.namings.set(key, naming);
    if (client.deviceName) this.noteName(client, client.deviceName);
    else if (client.isAtHome && this.upstreams.hasLocal) void this.track(this.lookNameUp(client, naming));
    return naming;
  }

  private async lookNameUp(client: AdmittedClient, naming: DeviceNaming): Promise<void> {
    naming.held = [];
    const asking = this.upstreams.ask(ownQuery(reverseNameOf(client.address), TYPE.ptr), true);
    // If there is no PTR record, an empty name is recorded, to replace the name of the address's previous device.
    await within(
      LONGEST_NAMING,
      asking.then((answer) => answer && isConclusive(answer) && this.noteName(client, answer.pointer ?? '')),
    );
    this.piecesOf(client).push(naming.held.join(''));
    naming.held = undefined;
  }

  private noteName(client: AdmittedClient, name: string): void {
    this.addLine(this.piecesOf(client), client, encodeURIComponent(name), ENDINGS.device);
  }
}
