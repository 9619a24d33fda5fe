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
  /** The name under which the source is shown to the public. */
  publicName: string;
  /** 1 if the source's data may not be republished, so that the source is always internal. */
  restricted: 0 | 1;
  /** 1 if the source has given evidence that a TLP marking made internal. */
  marked: 0 | 1;
  /** How often the source's standing or audience has changed since all its subjects were last judged. */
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
  /** The position in the log of the change that added the threat. */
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

/** One row serves both audiences until the threat differs between them. It then becomes two rows with the same id. */
export interface Threat extends Listing {
  kind: KindName;
  proviso: Proviso;
  audiences: Audiences;
  subjectId: number;
  endedAt: number | null;

  /** When the threat last changed, if ever. Each version has a later second than the one before, as MISP requires. */
  modifiedAt: number | null;
  /** TAXII's `date_added` of this version, in microseconds. It rises with each commit, even if the clock goes back. */
  dateAdded: number;
}

/** An entry of the log: what happened, for which audiences, and the threat's state at that moment. */
export interface Change extends Listing {
  kind: KindName;
  proviso: Proviso;
  audiences: Audiences;
  seq: number;
  action: 'added' | 'updated' | 'removed';
  at: number;
  /** Set for an update, which may have moved the threat across a list's minimum confidence. */
  confidenceBefore: number | null;
}

/** Neighbouring changes of one transaction that have the same kind and audiences. See store/change-blocks.ts. */
export interface ChangeBlock extends Pick<Change, 'kind' | 'audiences' | 'at'> {
  firstSeq: number;
  lastSeq: number;
  /**
   * How many changes the block holds. The size is part of the primary key, so that a page can be measured from the
   * index alone.
   */
  size: number;
  columns: string;
}

/**
 * A reported name, URL or address that the guard keeps off the public or the internal list, or that is too weak for
 * both lists.
 */
export interface Unlisted {
  kind: KindName;
  value: string;
  reason: HoldReason | 'weak';
  because: string;
  rank: number;
  /** The review queue shows values with a higher urgency first. See `URGENCY`. */
  urgency: number;
  type: ThreatType;
  score: number;
  since: number;
  /** 1 if the operator has reviewed the value and left it unlisted. */
  dismissed: 0 | 1;
  heldFor: Audiences | 0;
}

/** One source's statement that a domain resolved to an address. */
export interface Link {
  domain: string;
  address: string;
  sourceId: number;
  /** 1 if the link came with a TLP marking, or is about a name that was listed only for the internal audience. */
  internal: 0 | 1;
  /**
   * 1 if a report named the domain and the address together. It is 0 for a DNS answer, which proves less, because a
   * domain's owner can point it at any address.
   */
  tied: 0 | 1;
  lastSeen: number;
  expiresAt: number;
  /** For each audience, the listing time of the threat that the link counts for, or null if there is none. */
  publicListedAt: number | null;
  internalListedAt: number | null;
  /**
   * The listing time of the domain's previous, expired threat. The link counts for that one again after a retraction.
   */
  publicPriorAt: number | null;
  internalPriorAt: number | null;
}

/** The latest listing times among an address's links. The statistics count the address only at those times. */
export type LinkedAddress = Pick<Link, 'address' | 'publicListedAt' | 'internalListedAt'>;

/** The statistics count listings by kind and type, the addresses that listed domains link to, and blocked lookups. */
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
  /** The protection list that the rule came from. It is empty for an allow or a release. */
  list: string;
  rank: number;
  /** Why a value is allowed, which sources a release is for, or a range's label. */
  note: string | null;
  createdAt: number;
  expiresAt: number;
}

/**
 * A value that left an audience's list because its source was made internal, or its TLP marking became stricter. See
 * publish/concealment.ts.
 */
export interface Concealed {
  value: string;
  audience: Audience;
  /** The position in the log at which the value left the list. Its listings with a lower id are concealed. */
  seq: number;
}
