import { setImmediate as nextTurn } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { AddressRanges } from '../../core/address.js';
import { remember } from '../../core/collections.js';
import { Missing } from '../../core/failure.js';
import { Mutex } from '../../core/mutex.js';
import { PLAN_TRANSFERS } from '../../core/plans.js';
import { audienceOf, isOperators } from '../../core/principal.js';
import { fullSerial } from '../../core/serial.js';
import { CHECK_NAME } from '../../core/test-names.js';
import { words } from '../../core/text.js';
import type { Clock } from '../../core/time.js';
import { isTooWide } from '../../core/transfer-range.js';
import type { TransferRefusal } from '../../core/transfer-refusals.js';
import { LONGEST_IN_RPZ } from '../../formats/writers/lists.js';
import { contentsOf } from '../../replica/index/keeper.js';
import type { Part } from '../../replica/index/parts.js';
import { Pin } from '../../replica/index/pin.js';
import type { Known } from '../../replica/known.js';
import type { OwnedProfile } from '../../store/profiles.js';
import { typesOf } from '../../store/profiles.js';
import { placeOfSerial } from '../../store/serials.js';
import type { Store } from '../../store/store.js';
import type { State } from '../../store/tables/state.js';
import { isWhole, render, type Selection, selectionFor, simplified } from '../lists/selection.js';
import { profileIdOf, serialOfProfile, zoneNameOf } from '../profiles/view.js';
import type { Publisher } from '../publisher.js';
import { differenceOver, Past } from './difference.js';
import type { Secondary, WholeZone, Zone, ZoneDifference, ZoneSource } from './zone.js';

const DNS_PORT = 53;
const TOO_LONG = new RegExp(`^.{${LONGEST_IN_RPZ + 1},}\\n`, 'gm');
/** A difference that spans more log positions than this needs much memory and time, so it waits in `longTurns`. */
const LONG_SPAN = 10_000;
const MOST_LINES = 10_000;

/** The queue in which one profile's secondaries wait for their IXFR differences. */
interface Line {
  turns: Mutex;
  /**
   * The latest difference. The reference is weak, so the difference is kept only while a transfer is still using it.
   */
  last?: { from: number; difference: WeakRef<ZoneDifference> };
}

/** Builds each profile's zone from the index, and its differences from the change log. */
export class Zones implements ZoneSource {
  private readonly ranges = new WeakMap<OwnedProfile, AddressRanges>();
  /** Profiles with the same filter and entries have the same difference, as most children of one parent do. */
  private readonly alike = new LRUCache<string, Pick<ZoneDifference, 'removed' | 'added'>>({
    maxSize: 100_000,
    sizeCalculation: ({ removed, added }) => 10 + removed.length + added.length,
  });
  /** The parts that are known to have no name too long for a zone. */
  private readonly fitting = new WeakSet<Part>();

  /**
   * After a change, every secondary asks for an IXFR at once. They take turns with each other and with HTTP requests.
   */
  private readonly turns = new Mutex();
  private readonly lines = new Map<string, Line>();
  /**
   * The queue for long differences. A profile has at most one place in it, so one profile can't hold up all the others.
   */
  private readonly longTurns = new Mutex();

  constructor(
    private readonly store: Store,
    private readonly publisher: Publisher,
    private readonly clock: Clock,
  ) {}

  private get known(): Known {
    return this.publisher.replica.applied;
  }

  find(name: string): Zone | undefined {
    const profile = this.known.profiles.get(profileIdOf(name) ?? '');
    return profile && !profile.suspended ? this.zoneOf(profile) : undefined;
  }

  serialOf(zone: Zone): number {
    return serialOfProfile(this.profileOf(zone), this.known.state);
  }

  async whole(zone: Zone): Promise<WholeZone> {
    const { replica, pieces } = this.publisher;
    const { profile, state, contents } = await replica.takeView(async ({ index, known: { state } }) => ({
      profile: this.admitted(zone),
      state,
      contents: await contentsOf(index, zone.audience),
    }));
    const wish = {
      selection: selectionOf(profile),
      overlay: await replica.overlays.at(profile.id, profile.seq),
      isZone: true,
    };
    const requester = { name: `zone ${profile.id}`, isGone: () => false };
    const bytesOf = this.bytesOf.bind(this);
    async function* names(): AsyncGenerator<Buffer> {
      yield Buffer.from(`${CHECK_NAME}\n`);
      for (const part of contents.parts) {
        const selection = simplified(part, await pieces.tailor.fitted(part, wish, requester));
        if (selection) yield bytesOf(part, selection);
      }
      yield Buffer.from((await pieces.tailor.tail(contents, wish, requester)).map((name) => `${name}\n`).join(''));
    }
    return { serial: serialOfProfile(profile, state), names: names() };
  }

  async difference(zone: Zone, serial: number): Promise<ZoneDifference | undefined> {
    if (this.serialOf(zone) === serial) return { serial, removed: [], added: [] };
    const line: Line = this.lines.get(zone.profileId) ?? { turns: new Mutex() };
    remember(this.lines, zone.profileId, line, MOST_LINES);
    return line.turns.run(async () => {
      const { state } = this.known;
      const profile = this.admitted(zone);
      const last = line.last?.from === serial ? line.last.difference.deref() : undefined;
      if (last?.serial === serialOfProfile(profile, state)) return last;
      // If the secondary's serial is ahead of this node's and the store knows that serial, it came from a more
      // up-to-date node, so the secondary keeps its zone (RFC 1995). A serial that the store doesn't know is from
      // before a rollback, so that secondary needs the whole zone.
      const lead = (serial - state.serial) | 0;
      if (lead > 0 && (await placeOfSerial(this.store, state.serial + lead)) !== undefined)
        return { serial, removed: [], added: [] };
      const from = await placeOfSerial(this.store, fullSerial(serial, state.serial));
      if (from === undefined || !reachesBack(profile, state, from)) return undefined;
      const work = (): Promise<ZoneDifference | undefined> => this.differenceSince(zone, from);
      const difference = await (state.head - from > LONG_SPAN ? this.longTurns.run(work) : work());
      line.last = difference && { from: serial, difference: new WeakRef(difference) };
      return difference;
    });
  }

  noteTransfer({ profileId }: Zone, address: string, serial: number): void {
    this.publisher.fetches.note({ profileId, address, way: 'transfer', serial });
  }

  noteRefusal({ profileId }: Zone, address: string, reason: TransferRefusal): void {
    this.publisher.fetches.noteRefusal({ profileId, address, reason });
  }

  secondaries(): Secondary[] {
    const { fetches } = this.publisher;
    const { profiles, state } = this.known;
    return [...profiles.values()].flatMap((profile) => {
      const transfers = fetches.recentTransfers(profile.id);
      if (profile.suspended || (transfers.length === 0 && !profile.notify)) return [];
      const named = words(profile.notify).map((target) => ({
        address: target.replace(/^\[|\]?:\d+$/g, ''),
        port: Number(target.split(':').at(-1)),
      }));
      const others = transfers.filter(({ address }) => !named.some((target) => target.address === address));
      const own = { zone: this.zoneOf(profile), serial: serialOfProfile(profile, state) };
      return [...named, ...others.map(({ address }) => ({ address, port: DNS_PORT }))].map((target) => ({
        ...own,
        ...target,
        fetched: transfers.find(({ address }) => address === target.address),
      }));
    });
  }

  onChange(listener: () => void): void {
    this.publisher.replica.on('applied', (state, before) => {
      if (state.serial !== before.serial || state.profilesVersion !== before.profilesVersion) listener();
    });
  }

  private async differenceSince(zone: Zone, from: number): Promise<ZoneDifference | undefined> {
    const { replica } = this.publisher;
    await this.turns.run(() => nextTurn());
    const { profile, state, pin } = await replica.takeView(({ index, known }) => {
      const view = { profile: this.admitted(zone), state: known.state, pin: new Pin(index, zone.audience) };
      index.pins.add(view.pin);
      return view;
    });
    try {
      if (!reachesBack(profile, state, from)) return undefined;
      const overlays = [
        await replica.overlays.at(profile.id, Math.min(from, profile.seq)),
        await replica.overlays.at(profile.id, profile.seq),
      ] as const;
      const filter = [zone.audience, profile.types, profile.minConfidence];
      const key = [...filter, from, state.head, state.headTag, ...overlays.map((overlay) => overlay.key)].join();
      let difference = this.alike.get(key);
      if (!difference) {
        const past = new Past(this.store, zone.audience, from);
        if (!(await past.readTo(state.head))) return undefined;
        difference = await differenceOver({ pin, selection: selectionOf(profile), past, overlays });
        this.alike.set(key, difference);
      }
      return { serial: serialOfProfile(profile, state), ...difference };
    } finally {
      pin.index.pins.delete(pin);
    }
  }

  private bytesOf(part: Part, selection: Selection): Buffer {
    const { bytes } = render(part, selection);
    if (this.fitting.has(part)) return bytes;
    const names = bytes.toString('latin1');
    if (names.search(TOO_LONG) >= 0) return Buffer.from(names.replace(TOO_LONG, ''));
    if (isWhole(part, selection)) this.fitting.add(part);
    return bytes;
  }

  private profileOf({ profileId }: Zone): OwnedProfile {
    const profile = this.known.profiles.get(profileId);
    if (profile && !profile.suspended) return profile;
    throw new Missing('The zone is no longer served.');
  }

  /** Checks the profile again, because it may have changed since the transfer was authorised. */
  private admitted(zone: Zone): OwnedProfile {
    const profile = this.profileOf(zone);
    if (audienceOf(profile) === zone.audience) return profile;
    throw new Missing("The zone's audience has just changed; its secondaries will ask again.");
  }

  private zoneOf(profile: OwnedProfile): Zone {
    const name = zoneNameOf(profile);
    const from = this.ranges.get(profile) ?? new AddressRanges(words(profile.fromRanges));
    this.ranges.set(profile, from);
    const secrets = [
      profile.tsigSecret,
      ...(profile.oldTsigSecret && profile.oldUntil > this.clock() ? [profile.oldTsigSecret] : []),
    ];
    const audience = audienceOf(profile);
    // A range that was narrow enough for the public list may be too wide since the account became internal.
    const isOpen = audience === 'public' || !words(profile.fromRanges).some((range) => isTooWide(range, 'internal'));
    return {
      profileId: profile.id,
      name,
      audience,
      transfers: PLAN_TRANSFERS[isOperators(profile) ? 'enterprise' : (profile.plan ?? 'free')],
      from: isOpen ? from : new AddressRanges([]),
      keys: secrets.map((secret) => ({ name, secret: Buffer.from(secret, 'base64') })),
    };
  }
}

function reachesBack(profile: OwnedProfile, state: State, position: number): boolean {
  return position >= Math.max(state.floor, profile.filterSeq) && position <= state.head;
}

function selectionOf(profile: OwnedProfile): Selection {
  return selectionFor('domains', typesOf(profile), profile.minConfidence);
}
