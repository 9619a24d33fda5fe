import type { ListEditions } from '../core/edition.js';
import type { Evidence } from '../core/evidence.js';
import type { GuardRule, HoldReason, Protection } from '../core/guard.js';
import type { Plan } from '../core/plans.js';
import type { Standing } from '../core/policy.js';
import type { ThreatStatus, ThreatType } from '../core/threat.js';

/** The one row that tells a process what other processes did. */
export interface State extends ListEditions {
  id: number;
  /** Names this change log. A restore starts a new one, which makes older cursors stale. */
  epoch: string;
  /** The newest change, and the newest that retention has dropped. */
  head: number;
  floor: number;
  /** How many threats are active. */
  active: number;
  /** The second that the lists carry at `head`, and the edition before that one. See core/edition.ts. */
  stamp: number;
  priorHead: number;
  priorStamp: number;
  accessVersion: number;
  guardVersion: number;
  /** Rises with every write that could alter an answer, listed or not. */
  countsVersion: number;
  /** Ids are never used twice, so that two processes removing one source can't hit its successor. */
  lastSourceId: number;
  /** The guard and the policy that all stored verdicts are known to follow. */
  sweptGuard: string;
  sweptPolicy: string;
  /** Whether the last server to start was private. */
  servedPrivately: 0 | 1;
  /** Its address, for the links that commands print. */
  servedAt: string;
  /** Seals the dashboard's cookies, alike on every node. */
  cookieKey: string;
}

export interface Source {
  id: number;
  name: string;
  kind: 'import' | 'feed' | 'sensor' | 'resolver';
  /** Sources with one owner don't corroborate each other. */
  owner: string;
  standing: Standing;
  /** What the public sees of it. */
  publicName: string;
  /** Its data may not be republished. */
  restricted: 0 | 1;
  /** Its standing has changed, and not all of its subjects have been judged again yet. */
  unsettled: 0 | 1;
  createdAt: number;
}

export interface Threat {
  /** The position in the log of the change that added it. */
  id: number;
  domain: string;
  type: ThreatType;
  confidence: number;
  listedAt: number;
  firstSeen: number;
  blockedBy: number;
  status: ThreatStatus;
  /** The position of the change that removed it. */
  removedSeq: number | null;
  /** When the enricher last looked it up, or 0. */
  resolvedAt: number;
  /** Where in the log its confidence last moved, and from what, so that a list can be read as of a moment ago. */
  rescoredSeq: number | null;
  priorConfidence: number | null;
}

export interface Change {
  seq: number;
  threatId: number;
  at: number;
}

/** A name with live evidence and no threat: the guard holds it, or its score is too weak. */
export interface Unlisted {
  domain: string;
  reason: HoldReason | 'weak';
  because: string;
  type: ThreatType;
  score: number;
  since: number;
  /** The operator has seen it, and left it so. */
  dismissed: 0 | 1;
}

/** One source's word that a domain was at an address. */
export interface Link {
  domain: string;
  address: string;
  sourceId: number;
  /** A report tied the two, rather than a DNS answer, which the domain's owner chooses freely. */
  tied: 0 | 1;
  lastSeen: number;
  expiresAt: number;
  /** When the threat that it belongs to was listed; null for none. */
  listedAt: number | null;
  /** The listing before that one, which has expired. It takes its place again after a retraction. */
  priorListedAt: number | null;
}

/** The latest `listedAt` of an address's links, so that each address is tallied in one minute only. */
export interface LinkedAddress {
  address: string;
  listedAt: number;
}

export type Counter = `${'listed' | 'active'}:${ThreatType}` | 'addresses' | 'blocks';

export interface Tally {
  span: number;
  start: number;
  counter: Counter;
  amount: number;
}

export interface StoredRule extends GuardRule {
  /** The protection list that it came from; empty for an allow or a release. */
  list: string;
  createdAt: number;
  expiresAt: number;
}

export interface Account {
  id: string;
  email: string;
  plan: Plan;
  perMinute: number | null;
  perDay: number | null;
  streams: number | null;
  suspended: 0 | 1;
  operator: 0 | 1;
  passwordHash: string | null;
  /** At Stripe. */
  customerId: string | null;
  subscription: 'active' | 'ending' | 'lapsed' | null;
  createdAt: number;
}

export interface SignIn {
  hash: string;
  accountId: string;
  expiresAt: number;
}

/** A one-time link that sets a password. */
export interface Invite {
  hash: string;
  email: string | null;
  operator: 0 | 1;
  expiresAt: number;
}

export interface Appeal {
  id: string;
  hash: string;
  domain: string;
  message: string;
  contact: string;
  status: 'open' | 'approved' | 'rejected';
  answer: string;
  createdAt: number;
  decidedAt: number | null;
}

export interface AuditEntry {
  id: number;
  at: number;
  actor: string;
  action: string;
  subject: string;
}

export interface Key {
  id: string;
  accountId: string;
  kind: 'live' | 'test' | 'list';
  name: string;
  hash: string;
  /** The last characters, to recognise it by. */
  tail: string;
  createdAt: number;
  expiresAt: number;
  revokedAt: number | null;
  lastUsedAt: number | null;
}

export interface Usage {
  span: number;
  start: number;
  quota: string;
  amount: number;
}

export interface Feed {
  sourceId: number;
  /** Null for the catalogue's own address. */
  url: string | null;
  type: ThreatType | null;
  protects: Protection | null;
  recentOnly: 0 | 1;
  interval: number;
  /** `Name: value`. A secret that has to be sent, so it can't be hashed. */
  header: string | null;
  etag: string | null;
  lastModified: string | null;
  /** Of the body that the store agrees with, and of the reports in it. The second counts only with the first. */
  digest: string | null;
  reportsDigest: string | null;
  lastGoodAt: number | null;
  lastError: string | null;
  failures: number;
  nextPullAt: number;
  entries: number;
  skipped: number;
}

export interface Sensor {
  id: string;
  name: string;
  sourceId: number;
  /** Null for the operator's own. */
  accountId: string | null;
  hash: string;
  status: 'pending' | 'approved' | 'revoked';
  hourlyListings: number;
  /** The listings that it has caused in the hour that began at `hourStart`. */
  hourStart: number;
  hourListings: number;
  createdAt: number;
  heardAt: number | null;
  /** From its last report of health. */
  readAt: number | null;
  understoodAt: number | null;
  linesRead: number | null;
  linesUnderstood: number;
  spooledBatches: number;
}

/** The answer that a batch got, so that the same batch again changes nothing. */
export interface StoredReceipt {
  sourceId: number;
  batchId: string;
  answer: string;
  at: number;
}

export interface ThreatBlocks {
  sourceId: number;
  threatId: number;
  amount: number;
}

export interface MinuteBlocks {
  sourceId: number;
  start: number;
  amount: number;
}

export interface Lease {
  id: string;
  name: string;
  host: string;
  pid: number;
  expiresAt: number;
}

export interface Tables {
  migrations: { version: number };
  state: State;
  sources: Source;
  evidence: Evidence;
  threats: Threat;
  changes: Change;
  unlisted: Unlisted;
  links: Link;
  linkedAddresses: LinkedAddress;
  tallies: Tally;
  guardRules: StoredRule;
  accounts: Account;
  signIns: SignIn;
  invites: Invite;
  appeals: Appeal;
  audit: AuditEntry;
  keys: Key;
  usage: Usage;
  feeds: Feed;
  leases: Lease;
  sensors: Sensor;
  receipts: StoredReceipt;
  threatBlocks: ThreatBlocks;
  minuteBlocks: MinuteBlocks;
}

export const PRIMARY_KEYS: { [Table in keyof Tables]: (keyof Tables[Table] & string)[] } = {
  migrations: ['version'],
  state: ['id'],
  sources: ['id'],
  evidence: ['subject', 'sourceId'],
  threats: ['id'],
  changes: ['seq'],
  unlisted: ['domain'],
  links: ['domain', 'address', 'sourceId'],
  linkedAddresses: ['address'],
  tallies: ['span', 'start', 'counter'],
  guardRules: ['kind', 'list', 'value'],
  accounts: ['id'],
  signIns: ['hash'],
  invites: ['hash'],
  appeals: ['id'],
  audit: ['id'],
  keys: ['id'],
  usage: ['span', 'start', 'quota'],
  feeds: ['sourceId'],
  leases: ['id'],
  sensors: ['id'],
  receipts: ['sourceId', 'batchId'],
  threatBlocks: ['sourceId', 'threatId'],
  minuteBlocks: ['sourceId', 'start'],
};
