import { hash } from 'node:crypto';
import type { SensorNews } from '../contract/sensor.js';
import type { Audience, Audiences } from '../core/audience.js';
import { BOTH, membersOf, perAudience } from '../core/audience.js';
import type { ExemptionPart } from '../core/exemptions.js';
import type { Principal } from '../core/principal.js';
import { SECOND } from '../core/time.js';
import { within } from '../core/within.js';
import { bearsOnResolvers } from '../replica/index/keeper.js';
import type { Replica } from '../replica/replica.js';

/** A long poll is answered within this time, before a proxy would give up on the silent request. */
const LONGEST_WAIT: number = 20 * SECOND;
/**
 * Waiting sensors are woken at most once in this many milliseconds, plus one millisecond for each waiting sensor. That
 * keeps them from overloading the node.
 */
const LEAST_GAP = 25;

/** The facts about a sensor's credential that affect the answer to its long poll. */
export interface NewsReader {
  principal: Principal;
  approved?: boolean;
  paid?: boolean;
  profileId?: string;
  stopped?: string;
}

export interface NewsWait {
  /** The place in the log that the sensor's list has reached. */
  seq: number | undefined;
  seen: string | undefined;
  isGone(): boolean;
}

/**
 * Holds the long polls of sensors that run a resolver, and answers when something changes. A new listing is then
 * blocked at their sites at once.
 */
export class SensorNewsDesk {
  /** For each audience, a position in the change log at or after the last change that matters to a resolver. */
  private readonly changedAt: Record<Audience, number>;
  private changedFor: number = 0;
  private readonly sleepers = new Set<() => void>();
  private wokenFor: string = '';
  private gap: NodeJS.Timeout | undefined;
  private isClosed: boolean = false;

  constructor(private readonly replica: Replica) {
    this.changedAt = perAudience(() => replica.state.head);
    replica.observe({
      beginLoad: () => undefined,
      takeChanges: (changes) => {
        for (const change of changes) if (bearsOnResolvers(change)) this.changedFor |= change.audiences;
      },
      endLoad: () => {
        this.changedFor = BOTH;
      },
    });
    replica.on('applied', ({ head }) => {
      for (const audience of membersOf(this.changedFor as Audiences)) this.changedAt[audience] = head;
      this.changedFor = 0;
      this.wakeIfDue();
    });
  }

  async waitFor(
    { seq, seen, isGone }: NewsWait,
    readerNow: () => Promise<NewsReader | undefined>,
  ): Promise<SensorNews> {
    for (const deadline = performance.now() + LONGEST_WAIT; ; ) {
      const round = this.wokenFor;
      const reader = await readerNow();
      const news = await this.newsFor(reader);
      const hasChanges =
        reader &&
        seq !== undefined &&
        (reader.approved || reader.paid) &&
        this.changedAt[reader.principal.audience] > seq;
      const left = deadline - performance.now();
      if (hasChanges || news.version !== seen || left <= 0 || this.isClosed || isGone()) return news;
      if (round === this.wokenFor) await this.sleep(left);
    }
  }

  /** Answers every waiting sensor, so that the node can stop. */
  close(): void {
    this.isClosed = true;
    for (const wake of this.sleepers) wake();
  }

  private async newsFor(reader: NewsReader | undefined): Promise<SensorNews> {
    const { known, exemptions } = this.replica;
    const { seq, history } = known.profiles.get(reader?.profileId ?? '') ?? {};
    const { approved, paid, profileId, stopped, principal } = reader ?? {};
    const campaigns = principal && (approved || paid) && known.campaigns[principal.audience].version;
    const orders = digestOf([
      known.state.epoch,
      approved,
      paid,
      profileId,
      stopped,
      principal?.audience,
      seq,
      history,
      campaigns,
    ]);
    const versionOf = async (part: ExemptionPart): Promise<string> =>
      approved || paid ? (await exemptions.prompt(part)).version : '';
    const versions = { allows: await versionOf('allows'), protections: await versionOf('protections') };
    return { version: digestOf([orders, versions]), orders, exemptions: versions };
  }

  private async sleep(longest: number): Promise<void> {
    let wake = (): void => undefined;
    await within(
      longest,
      new Promise<void>((resolve) => {
        wake = resolve;
        this.sleepers.add(wake);
      }),
    );
    this.sleepers.delete(wake);
  }

  /** A single change wakes the sensors at once. Changes that follow closely are combined into one further wake-up. */
  private wakeIfDue(): void {
    const { epoch, accessVersion, profilesVersion, allowsVersion, guardVersion, rangesVersion, campaignsVersion } =
      this.replica.state;
    const versions = [
      epoch,
      accessVersion,
      profilesVersion,
      allowsVersion,
      guardVersion,
      rangesVersion,
      campaignsVersion,
    ];
    const round = [...versions, this.replica.exemptions.builds, ...Object.values(this.changedAt)].join();
    if (round === this.wokenFor || this.gap) return;
    this.wokenFor = round;
    this.gap = setTimeout(() => {
      this.gap = undefined;
      this.wakeIfDue();
    }, LEAST_GAP + this.sleepers.size).unref();
    for (const wake of this.sleepers) wake();
  }
}

function digestOf(values: unknown[]): string {
  return hash('sha1', JSON.stringify(values)).slice(0, 16);
}
