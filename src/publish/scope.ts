import type { Audience } from '../core/audience.js';
import { type Basis, readBasis } from '../core/basis.js';
import type { Indexed } from '../replica/index/threat-index.js';
import type { Replica } from '../replica/replica.js';
import { sourcesById } from '../store/sources.js';
import type { Session } from '../store/store.js';
import type { State } from '../store/tables/state.js';
import type { Source } from '../store/tables/threats.js';
import { threatFor } from '../store/threats.js';

/** What is needed to read the change log as one audience may see it. */
export interface LogScope {
  session: Session;
  audience: Audience;
  readonly sources: ReadonlyMap<number, Source>;
}

/** One store and its replica, as one audience may see them. */
export interface Scope extends LogScope {
  replica: Replica;
}

export function scopeOf(session: Session, replica: Replica, audience: Audience): Scope {
  return {
    session,
    replica,
    audience,
    get sources(): LogScope['sources'] {
      return replica.known.sources;
    },
  };
}

/** Returns the sources as of `state`. Rows read directly from the store can name a source that the replica lacks. */
export async function sourcesAt(session: Session, state: State, replica: Replica): Promise<LogScope['sources']> {
  return state.sourcesVersion === replica.state.sourcesVersion ? replica.known.sources : sourcesById(session);
}

export function isShown(source: Source | undefined, audience: Audience): source is Source {
  return (
    source !== undefined && source.standing !== 'withdrawn' && (audience === 'internal' || source.audience === 'public')
  );
}

/**
 * Returns the evidence behind a listing, without the sources that this audience may no longer see. `isWhole` is true if
 * nothing was left out.
 */
export async function shownBasis(scope: LogScope, listing: Indexed): Promise<{ basis: Basis[]; isWhole: boolean }> {
  const { session, audience } = scope;
  const stored = readBasis(listing.basis ?? (await threatFor(session, listing.id, audience))?.basis ?? '[]');

  const basis = stored.filter(({ source }) => isShown(scope.sources.get(source), audience));
  return { basis, isWhole: basis.length === stored.length };
}
