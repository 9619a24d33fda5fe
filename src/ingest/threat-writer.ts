import type { Audience } from '../core/audience.js';
import { AUDIENCES, type Audiences, BIT_OF, BOTH, membersOf } from '../core/audience.js';
import { showsTheSame, writeBasis } from '../core/basis.js';
import { topicBits } from '../core/edition.js';
import type { Subject } from '../core/evidence.js';
import { KINDS, kindOf } from '../core/kinds/index.js';
import type { Proviso } from '../core/kinds/kind.js';
import { perKind } from '../core/kinds/names.js';
import type { Score } from '../core/score.js';
import { type FinalStatus, perType } from '../core/threat.js';
import { floorTo, SECOND } from '../core/time.js';
import { dropCampaignsOf } from '../store/campaigns.js';
import { appendChanges } from '../store/changes.js';
import { touchEvents } from '../store/misp-events.js';
import { addToActive } from '../store/state.js';
import type { Change, Concealed, Threat } from '../store/tables/threats.js';
import { saveThreats } from '../store/threats.js';
import type { Transaction } from './transaction.js';

/** TAXII's dates have microseconds, but OpenCTI cuts them to milliseconds, so each object gets a whole millisecond. */
export const DATE_ADDED_STEP = 1000;

const LISTED = perKind((kind) => perType((type) => `${kind}:${type}` as const));

/** Collects changes to threats, and saves them with the matching changes to the log, the counters and the editions. */
export class ThreatWriter {
  readonly added: Threat[] = [];
  readonly removed: Threat[] = [];
  private readonly rows = new Set<Threat>();
  private readonly splits: number[] = [];
  private readonly changes: Change[] = [];
  private readonly versions: Threat[] = [];
  private readonly concealed: Concealed[] = [];

  constructor(private readonly transaction: Transaction) {}

  /** Replaces a row that serves both audiences with a row for each. The public row comes first. */
  split(shared: Threat): Threat[] {
    const halves = AUDIENCES.map((audience) => ({ ...shared, audiences: BIT_OF[audience] }));
    this.splits.push(shared.id);
    for (const half of halves) this.rows.add(half);
    return halves;
  }

  add(subject: Subject, audiences: Audiences, score: Score, proviso: Proviso): Threat {
    const { state, tallies, now, policy } = this.transaction;
    const threat: Threat = {
      id: state.head + 1,
      audiences,
      subjectId: subject.id,
      kind: kindOf(subject.name).name,
      proviso,
      value: subject.name,
      type: score.type,
      confidence: score.value,
      listedAt: now,
      firstSeen: score.firstSeen,
      blockedBy: 0,
      status: 'active',
      basis: writeBasis(score.counted, score, policy),
      endedAt: null,

      modifiedAt: null,
      dateAdded: nextDateAdded(this.transaction),
    };
    this.versions.push(threat);
    tallies.add(audiences, LISTED[threat.kind][threat.type], now, 1);
    this.noteTopic(threat, 'names');
    this.added.push(threat);
    this.log('added', threat);
    return threat;
  }

  /**
   * Updates an active threat. The update is logged only if callers could see a difference in the threat's record,
   * context or stated end. An unlogged change to the basis, or to one of the threat's sources, still makes a new STIX
   * version, because the threat's TLP marking or origins may have changed.
   */
  update(threat: Threat, score: Score, firstSeen: number, hasSourceChanged: boolean): void {
    const before = threat.confidence;
    const basis = writeBasis(score.counted, { type: threat.type, firstSeen }, this.transaction.policy);
    const isSameRecord = before === score.value && firstSeen === threat.firstSeen;
    if (isSameRecord && basis === threat.basis && !hasSourceChanged) return;
    this.newVersion(threat);
    const isVisible = !isSameRecord || !showsTheSame(threat.basis, basis);
    Object.assign(threat, { confidence: score.value, firstSeen, basis });
    if (before !== score.value) this.noteTopic(threat, 'confidences');
    if (isVisible) this.log('updated', threat, before);
    else this.alter(threat);
  }

  /** Gives an unchanged threat a new version, which postpones the end date in the threat's STIX indicator. */
  renew(threat: Threat): void {
    this.newVersion(threat);
    this.alter(threat);
  }

  remove(threat: Threat, status: FinalStatus): void {
    const { tallies, now } = this.transaction;
    Object.assign(threat, { status, endedAt: now });
    this.newVersion(threat);
    if (status === 'retracted') tallies.add(threat.audiences, LISTED[threat.kind][threat.type], threat.listedAt, -1);
    this.noteTopic(threat, 'names');
    this.removed.push(threat);
    this.log('removed', threat);
  }

  /** Hides a removed threat's past from some audiences. Call it right after `remove`. See publish/concealment.ts. */
  conceal({ value }: Threat, audiences: readonly Audience[]): void {
    for (const audience of audiences) this.concealed.push({ value, audience, seq: this.transaction.state.head });
  }

  /** Adds to a threat's count of blocked lookups. Each audience has its own amount. */
  countBlocks(threat: Threat, amounts: { public: number; internal: number }): void {
    const differs = threat.audiences === BOTH && amounts.public !== amounts.internal;
    for (const row of differs ? this.split(threat) : [threat]) {
      row.blockedBy += amounts[membersOf(row.audiences)[0] ?? 'public'];
      this.alter(row);
    }
  }

  async save(): Promise<void> {
    const { session, state, now } = this.transaction;
    addToActive(state, this.added, 1);
    addToActive(state, this.removed, -1);
    await session.insert('threats', this.added);
    await saveThreats(session, [...this.rows], this.splits);
    await appendChanges(session, this.changes);
    await session.upsert('concealed', this.concealed);
    await dropCampaignsOf(
      session,
      this.removed.filter(({ kind, status }) => kind === 'domain' && status === 'retracted'),
    );
    await touchEvents(session, this.versions, now);
  }

  private newVersion(threat: Threat): void {
    const last = threat.modifiedAt ?? threat.listedAt;
    threat.modifiedAt = Math.max(this.transaction.now, floorTo(last, SECOND) + SECOND);
    threat.dateAdded = nextDateAdded(this.transaction);
    this.versions.push(threat);
  }

  /** Saves a change that has no entry in the log. The nodes' indexes learn of the change from the journal. */
  private alter(threat: Threat): void {
    this.rows.add(threat);
    this.transaction.notes.threats.push(threat.id);
  }

  private noteTopic({ kind, audiences, type }: Threat, part: 'names' | 'confidences'): void {
    if (KINDS[kind].isInZones) this.transaction.topics |= topicBits(audiences, type, part);
  }

  private log(action: Change['action'], threat: Threat, confidenceBefore: number | null = null): void {
    const { state, now } = this.transaction;
    if (action !== 'added') this.rows.add(threat);
    this.changes.push(changeOf(threat, action, ++state.head, now, confidenceBefore));
  }
}

export function nextDateAdded({ state, now }: Transaction): number {
  state.lastDateAdded = Math.max(Math.floor(state.lastDateAdded / DATE_ADDED_STEP) + 1, now) * DATE_ADDED_STEP;
  return state.lastDateAdded;
}

export function changeOf(
  { kind, proviso, audiences, id, value, type, confidence, listedAt, firstSeen, blockedBy, status, basis }: Threat,
  action: Change['action'],
  seq: number,
  at: number,
  confidenceBefore: number | null = null,
): Change {
  return {
    kind,
    proviso,
    audiences,
    seq,
    action,
    at,
    confidenceBefore,
    id,
    value,
    type,
    confidence,
    listedAt,
    firstSeen,
    blockedBy,
    status,
    basis,
  };
}
