import type { LogExtent } from '../../core/cursor.js';
import type { SerialClock } from '../../core/serial.js';

/** The one row that tells a process what other processes did. */
export interface State extends LogExtent, SerialClock {
  id: number;
  /** Changes with each restore. */
  epoch: string;
  /** As JSON: how many threats are active, by kind and audience. See `countActive`. */
  activeCounts: string;
  /** The topics that have changed since their last edition. See core/edition.ts. */
  pendingTopics: number;
  editionsVersion: number;
  /** The highest `editStamp` of any profile. */
  lastEditStamp: number;
  /** Rises when a command asks the running nodes whether they show its writes. See roll-call.ts. */
  rollCall: number;
  accessVersion: number;
  /** Of the protection lists, and of the address ranges among them. */
  guardVersion: number;
  rangesVersion: number;
  /** Of the operator's allows. */
  allowsVersion: number;
  /** Of the table of network owners. */
  networksVersion: number;
  profilesVersion: number;
  watchesVersion: number;
  campaignsVersion: number;
  /** Rises when the campaigns must soon be learned again, because a source has changed or a campaign was dropped, dismissed or restored. */
  relearnVersion: number;
  /** As JSON: what the campaigns were last learned from. It is empty until the first time. See ingest/campaigns/learn.ts. */
  learning: string;
  /** The last number that a watch match or a candidate was given. */
  lastMatchId: number;
  /** As JSON: for each bit of `pendingTopics`, where in the log that topic last changed. See core/serial.ts. */
  topicSeqs: string;
  /** The same for the serial that each topic was last given. */
  topicSerials: string;
  /** No zone has a lower serial. It is renewed when a server starts, in case the store has been put back. */
  leastSerial: number;
  /** Nothing is deleted for good on the word of a clock that is past this time. See jobs/certain-time.ts. */
  certainUntil: number;
  /** The store's `identity` when a server last started on it. */
  servedFrom: string;
  /** Where resolvers reach the zone server, or empty. */
  dnsAt: string;
  /** Where devices reach the filtering resolver, as JSON, or empty. */
  resolverEndpoints: string;
  /** 1 once any site has blocked a listed name or a test name. */
  hasBlocked: 0 | 1;
  /** 1 once the console's checklist has been completed or hidden. */
  isChecklistOver: 0 | 1;
  /** Where the journal ends. */
  journalEnd: number;
  sourcesVersion: number;
  /** Rises with every write that could alter an answer, listed or not. */
  countsVersion: number;
  /** Ids are never used twice, so that two processes removing one source can't hit its successor. */
  lastSourceId: number;
  lastSubjectId: number;
  lastAlertId: number;
  /** No subject up to this id is still unfiled. */
  filedUpTo: number;
  /** As JSON: the scoring values that the operator has set, and those that the last server's flags pinned over them. */
  policy: string;
  pinnedPolicy: string;
  /** The guard and the policy that all stored verdicts are known to follow. */
  sweptGuard: string;
  sweptPolicy: string;
  /** The address of the last server to start, for the links that commands print. */
  servedAt: string;
  /** Seals the dashboard's cookies, alike on every node. */
  cookieKey: string;
  /** Ten hex digits by which other services know this one's claims. */
  serviceId: string;
  /** The latest of the threats' `dateAdded`. */
  lastDateAdded: number;
}

/** See journal.ts. Each row starts where the one before ends. */
export interface JournalRow {
  start: number;
  at: number;
  /** As JSON. */
  notes: string;
}

export interface Lease {
  id: string;
  name: string;
  host: string;
  pid: number;
  /** For a server: the last roll call that it has answered. */
  rollCall?: number;
  expiresAt: number;
}

/** See marks.ts. */
export interface Mark {
  log: 'changes' | 'alerts' | 'journal';
  /** The last place in that log that one transaction took. In the journal, it is the place at which an index was saved. */
  seq: number;
  tag: string;
}

export interface SerialRow {
  serial: number;
  /** The head of the log when the serial was given out. */
  seq: number;
}

/** Something that ended by a clock that may be wrong. See jobs/certain-time.ts. */
export interface Lapsed {
  kind: 'evidence' | 'allow' | 'entry';
  key: string;
  expiresAt: number;
  /** As JSON. */
  content: string;
}
