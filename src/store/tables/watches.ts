import type { Audience } from '../../core/audience.js';

// In these tables `owner` is an account's id, or OPERATOR for the service's own watches.

export interface Watch {
  owner: string;
  domain: string;
  createdAt: number;
  /** The head of the log, the last subject and the last candidate when the watch began. Nobody is notified of what was known by then. */
  fromSeq: number;
  fromSubject: number;
  fromNumber: number;
  /** The owner's audience when the stored names were last searched for this watch. Null until the first search has finished. */
  scannedFor: Audience | null;
  /** The start of the last day on which a candidate matched, and how many matched on that day. */
  day: number;
  dayCount: number;
}

/** Whether a match is listed, and who reported it, is looked up each time, so a match never shows what has since been hidden. */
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
  /** Whether the name was listed when the match was made. If it wasn't, a listing makes the match anew. */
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

/** How far one person's mail has got through one owner's matches. */
export interface MatchMailing {
  personId: string;
  owner: string;
  sentUpTo: number;
  /** When the last mail went, and how many mails have come close together. */
  sentAt: number;
  streak: number;
}
