import { LRUCache } from 'lru-cache';
import type { Clock } from '../../core/time.js';
import { MINUTE, SECOND } from '../../core/time.js';
import { within } from '../../core/within.js';
import { TYPE } from '../wire.js';
import { ownQuery } from './client-query.js';
import { MOST_UNRECORDED_BYTES } from './limits.js';
import { reverseNameOf } from './local-names.js';
import type { AdmittedClient } from './networks.js';
import { isConclusive } from './upstream-answer.js';
import type { Upstreams } from './upstreams.js';

const DEVICES_KEPT = 20_000;
/** DHCP can give an address to another device, so its name is looked up again after this long. */
const NAME_KEPT: number = 10 * MINUTE;
/** A new device's lookups wait this long at most for its name, so that its first alert can already name it. */
const LONGEST_NAMING: number = SECOND;

/** The lines of each network, by its id. */
export type LookupLines = [networkId: string, lines: string][];

interface Device {
  namedAt: number;
  /** Its lines, while it waits for its name. */
  held: string | undefined;
}

/** Gathers lookups for the thread that keeps the history, and finds out what each device is called. */
export class LookupRecorder {
  /** How many lookups were left out because the history could not keep up. */
  dropped: number = 0;
  private gathered = new Map<string, string>();
  private unrecordedBytes: number = 0;
  private readonly devices = new LRUCache<string, Device>({ max: DEVICES_KEPT });
  private time: number = 0;
  private timeText: string = '';

  constructor(
    private readonly upstreams: Upstreams,
    private readonly clock: Clock,
    /** Settles once the other thread has taken the lines. */
    private readonly deliver: (lines: LookupLines) => Promise<unknown>,
  ) {}

  record(client: AdmittedClient, name: string, outcome: string): void {
    if (this.unrecordedBytes > MOST_UNRECORDED_BYTES) return void this.dropped++;
    const line = this.lineFor(client, name, outcome);
    let device = this.devices.get(client.deviceKey);
    if (!device || Math.abs(this.time - device.namedAt) > NAME_KEPT) device = this.name(client);
    if (device.held === undefined) this.gather(client, line);
    else device.held += line;
  }

  async flush(): Promise<void> {
    if (this.gathered.size === 0) return;
    const lines = [...this.gathered];
    this.gathered = new Map();
    await this.deliver(lines).catch(() => undefined);
    for (const [, text] of lines) this.unrecordedBytes -= text.length;
  }

  private lineFor({ key }: AdmittedClient, name: string, outcome: string): string {
    const now = this.clock();
    if (now !== this.time) [this.time, this.timeText] = [now, `${now} `];
    const line = `${this.timeText}${key} ${name} ${outcome}\n`;
    this.unrecordedBytes += line.length;
    return line;
  }

  private gather({ network }: AdmittedClient, lines: string): void {
    this.gathered.set(network.id, (this.gathered.get(network.id) ?? '') + lines);
  }

  /** Only the home network's devices are looked up, because the local upstream knows no other network's. */
  private name(client: AdmittedClient): Device {
    const isLookedUp = !client.deviceName && client.isAtHome && this.upstreams.hasLocal;
    const device: Device = { namedAt: this.time, held: isLookedUp ? '' : undefined };
    this.devices.set(client.deviceKey, device);
    const noteName = (name: string | undefined): void => {
      if (name !== undefined) this.gather(client, this.lineFor(client, encodeURIComponent(name), 'device'));
    };
    if (!isLookedUp) noteName(client.deviceName);
    else {
      const asking = this.upstreams.ask(ownQuery(reverseNameOf(client.address), TYPE.ptr), true);
      void within(
        LONGEST_NAMING,
        // An empty name replaces that of a device that had the address before.
        asking.then((answer) => noteName(answer && isConclusive(answer) ? (answer.pointer ?? '') : undefined)),
      ).then(() => {
        this.gather(client, device.held ?? '');
        device.held = undefined;
      });
    }
    return device;
  }
}
