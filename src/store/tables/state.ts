import type { LogExtent } from '../../core/cursor.js';
import type { SerialClock } from '../../core/serial.js';

/** The store's single row of versions and counters. A process reads this row to learn what other processes changed. */
export interface State extends LogExtent, SerialClock {
  id: number;
  /** Changes with each restore. */
  epoch: string;
  /** The number of active threats, by kind and audience, as JSON. See `countActive`. */
  activeCounts: string;
  /** The topics that have changed since their last edition. See core/edition.ts. */
  pendingTopics: number;
  editionsVersion: number;
  /** The highest `editStamp` of any profile. */
  lastEditStamp: number;
  /** Rises when a command asks the running nodes whether they show its writes. See roll-call.ts. */
  rollCall: number;
  accessVersion: number;
  /** These two versions rise when the protection lists change, and when the address ranges in those lists change. */
  guardVersion: number;
  rangesVersion: number;
  /** Rises when the operator's allows change. */
  allowsVersion: number;
  /** Rises when the table of network owners changes. */
  networksVersion: number;
  profilesVersion: number;
  watchesVersion: number;
  campaignsVersion: number;
  /** Rises when the campaigns must soon be learned again, because a source has changed or a campaign was dropped, dismissed or restored. */
  relearnVersion: number;
  /** What the campaigns were last learned from, as JSON, or empty at first. See ingest/campaigns/learn.ts. */
  learning: string;
  /** The last number that a watch match or a candidate was given. */
  lastMatchId: number;
  /** For each bit of `pendingTopics`, the log position of that topic's last change, as JSON. See core/serial.ts. */
  topicSeqs: string;
  /** For each topic, the zone serial of its last change, as JSON. */
  topicSerials: string;
  /**
   * The lowest serial that any zone may have. Each start raises it, in case the store was replaced by an older copy.
   */
  leastSerial: number;
  /**
   * The latest time that is known to have passed. A clock may be ahead, so rows are only deleted for good by this time.
   * See jobs/certain-time.ts.
   */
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
  /** The position of the journal's last note. */
  journalEnd: number;
  sourcesVersion: number;
  /** Rises with every transaction that can change evidence or threats, even if the list itself stays the same. */
  countsVersion: number;
  /** The last id that a source was given. Ids are never reused, so a late removal of a source can't hit a newer one. */
  lastSourceId: number;
  lastSubjectId: number;
  lastAlertId: number;
  /** Every subject up to this id has been added to the table of names. See ingest/file-subjects.ts. */
  filedUpTo: number;
  /** The scoring settings that the operator has saved, and those that the last server's flags overrode, as JSON. */
  policy: string;
  pinnedPolicy: string;
  /** The versions of the guard and of the scoring policy that all stored verdicts have been checked against. */
  sweptGuard: string;
  sweptPolicy: string;
  /** The address of the last server to start, for the links that commands print. */
  servedAt: string;
  /** The key that encrypts the dashboard's cookies. It is stored here so that all nodes share it. */
  cookieKey: string;
  /** Ten hex digits that identify this service in shared data, so that its own listings aren't imported back. */
  serviceId: string;
  /** The latest of the threats' `dateAdded`. */
  lastDateAdded: number;
}

/** One row of the journal (see journal.ts). Each row starts at the position where the previous row ends. */
export interface JournalRow {
  start: number;
  at: number;
  /** The row's notes, as JSON. */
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

/** The random tag of one position in a log, which lets a cursor from a lost history be recognised. See marks.ts. */
export interface Mark {
  log: 'changes' | 'alerts' | 'journal';
  /**
   * The last position that one transaction took in the log. For the journal, the position at which an index was saved.
   */
  seq: number;
  tag: string;
}

export interface SerialRow {
  serial: number;
  /** The head of the log when the serial was given out. */
  seq: number;
}

/** A row that expired according to a clock that may have been wrong. See jobs/certain-time.ts. */
export interface Lapsed {
  kind: 'evidence' | 'allow' | 'entry';
  key: string;
  expiresAt: number;
  /** The expired row, as JSON. */
  content: string;
}
