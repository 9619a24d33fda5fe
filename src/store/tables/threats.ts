import type { Audience, Audiences } from '../../core/audience.js';
import type { Evidence, SourceFacts } from '../../core/evidence.js';
import type { GuardRule } from '../../core/guard.js';
import type { HoldReason } from '../../core/hold.js';
import type { Proviso } from '../../core/kinds/kind.js';
import type { KindName } from '../../core/kinds/names.js';
import type { ThreatStatus, ThreatType } from '../../core/threat.js';

export interface Source extends SourceFacts {
  name: string;
  kind: 'import' | 'feed' | 'sensor' | 'resolver';
  /** What the public sees of it. */
  publicName: string;
  /** Its data may not be republished, so it is always internal. */
  restricted: 0 | 1;
  /** It has given evidence that a marking narrowed. */
  marked: 0 | 1;
  /** How often its standing or audience has changed since all of its subjects were last judged. */
  unsettled: number;
  createdAt: number;
}

/** Gives a name the number under which its evidence and threats are stored. */
export interface SubjectName {
  name: string;
  id: number;
}

export interface EvidenceRow extends Omit<Evidence, keyof SourceFacts | 'details'> {
  subjectId: number;
  /** As JSON. */
  details: string | null;
}

/** A threat as callers see it. */
export interface Listing {
  /** The position in the log of the change that added it. */
  id: number;
  value: string;
  type: ThreatType;
  confidence: number;
  listedAt: number;
  firstSeen: number;
  blockedBy: number;
  status: ThreatStatus;
  /** See core/basis.ts. */
  basis: string;
}

/** One row serves both audiences until they differ. It then becomes two, with the same id. */
export interface Threat extends Listing {
  kind: KindName;
  proviso: Proviso;
  audiences: Audiences;
  subjectId: number;
  endedAt: number | null;

  /** When it last changed, if it has. Each version falls in a later second than the one before, which MISP needs. */
  modifiedAt: number | null;
  /** TAXII's date of this version, in microseconds. It rises in the order of the commits, whatever the clock does. */
  dateAdded: number;
}

/** An entry of the log: what happened, for whom, and what the threat then was. */
export interface Change extends Listing {
  kind: KindName;
  proviso: Proviso;
  audiences: Audiences;
  seq: number;
  action: 'added' | 'updated' | 'removed';
  at: number;
  /** For an update, which may have moved it across a list's least confidence. */
  confidenceBefore: number | null;
}

/** Neighbouring changes of one transaction that have the same kind and audiences. See store/change-blocks.ts. */
export interface ChangeBlock extends Pick<Change, 'kind' | 'audiences' | 'at'> {
  firstSeq: number;
  lastSeq: number;
  /** How many changes the block holds. The size is part of the primary key, so that a page can be measured from the index alone. */
  size: number;
  columns: string;
}

/** A reported name, URL or address that the guard keeps off the public or the internal list, or that is too weak for both lists. */
export interface Unlisted {
  kind: KindName;
  value: string;
  reason: HoldReason | 'weak';
  because: string;
  rank: number;
  /** Review shows the higher first. See `URGENCY`. */
  urgency: number;
  type: ThreatType;
  score: number;
  since: number;
  /** The operator has seen it, and left it so. */
  dismissed: 0 | 1;
  heldFor: Audiences | 0;
}

/** One source's word that a domain was at an address. */
export interface Link {
  domain: string;
  address: string;
  sourceId: number;
  /** It came with a marking, or about a name that only the internal audience had listed. */
  internal: 0 | 1;
  /** A report tied the two, rather than a DNS answer, which the domain's owner chooses freely. */
  tied: 0 | 1;
  lastSeen: number;
  expiresAt: number;
  /** For each audience, when the threat that it belongs to was listed; null for none. */
  publicListedAt: number | null;
  internalListedAt: number | null;
  /** The listing before that one, which has expired. It takes its place again after a retraction. */
  publicPriorAt: number | null;
  internalPriorAt: number | null;
}

/** The latest listings of an address's links, so that each address is tallied in one minute only. */
export type LinkedAddress = Pick<Link, 'address' | 'publicListedAt' | 'internalListedAt'>;

/** Listings by kind and type, the addresses that domains are linked to, and blocked queries. */
export type Counter = `${KindName}:${ThreatType}` | 'addresses' | 'blocks';

export interface Tally {
  audience: Audience;
  span: number;
  start: number;
  counter: Counter;
  amount: number;
}

export interface StoredRule extends GuardRule {
  /** See `ruleKeyOf`. */
  key: string;
  /** The protection list that it came from; empty for an allow or a release. */
  list: string;
  rank: number;
  /** Why a value is allowed, which sources a release is for, or a range's label. */
  note: string | null;
  createdAt: number;
  expiresAt: number;
}

/** A name that left an audience's list because its source or marking was narrowed. See publish/concealment.ts. */
export interface Concealed {
  value: string;
  audience: Audience;
  /** The place in the log at which it left. Listings with a lower id are concealed. */
  seq: number;
}
