import type { Audience } from '../../core/audience.js';

// In these tables `owner` is an account's id, or OPERATOR for the service's own watches.

export interface Watch {
  owner: string;
  domain: string;
  createdAt: number;
  /**
   * The end of the log, the last subject id and the last candidate number when the watch began. Nobody is notified of
   * names that were known by then.
   */
  fromSeq: number;
  fromSubject: number;
  fromNumber: number;
  /**
   * The owner's audience when the stored names were last searched for this watch. It is null until the first search has
   * finished.
   */
  scannedFor: Audience | null;
  /** The start of the last day on which a candidate matched, and how many matched on that day. */
  day: number;
  dayCount: number;
}

/**
 * A name that matched a watch. Whether the name is listed, and who reported it, is looked up each time that the match
 * is shown, so a match never reveals evidence that has since been hidden.
 */
export interface WatchMatch {
  /** Rises with each match, also across a restore. */
  id: number;
  owner: string;
  watched: string;
  /** A domain name, or a URL that has the brand only in its path. */
  name: string;
  reason: string;
  /** The name was known before the watch began, so no mail or webhook tells of the match. */
  isQuiet: 0 | 1;
  /** Whether the name was listed when the match was made. If not, a later listing replaces the match with a new one. */
  wasListed: 0 | 1;
  createdAt: number;
}

/** A reported URL on a host that matches a watch. */
export interface MatchedUrl {
  name: string;
  url: string;
}

/** A name that an owner has marked as its own. Neither the name nor its subdomains are shown as matches. */
export interface OwnName {
  owner: string;
  domain: string;
}

/** Records which of one owner's matches a person has been mailed about. */
export interface MatchMailing {
  personId: string;
  owner: string;
  sentUpTo: number;
  /** When the last mail went, and how many mails have come close together. */
  sentAt: number;
  streak: number;
}
